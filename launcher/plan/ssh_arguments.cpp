#include "launcher/plan/ssh_arguments.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

constexpr std::string_view usable_ssh_flags = "246ACKMTXYagkqvxy";
constexpr std::string_view unusable_ssh_flags = "GNVfnst";
constexpr std::string_view ssh_letters_with_value = "BDEFIJLPRSbceilmop";

bool is_among(std::string_view letters, char letter) { return letters.find(letter) != letters.npos; }

// srun has most of these letters too, with values that ssh would refuse.
bool is_ssh_value(char letter, const std::string& value) {
  if (letter == 'p' || letter == 'D')
    return parse_number<std::uint16_t>(value.substr(value.rfind(':') + 1)) > 0;
  if (letter == 'c' || letter == 'm') return is_among(value, '-');  // as every cipher and MAC has
  if (letter == 'L' || letter == 'R') return is_among(value, ':');
  if (letter == 'e') return value.size() == 1 || value.starts_with('^') || value == "none";
  if (letter == 'F') return value == "none" || access(value.c_str(), R_OK) == 0;
  if (letter == 'o') return split(value, "= \t").size() > 1;
  return !value.empty() && !value.starts_with('-');
}

bool is_unusable_setting(const std::string& setting) {
  const std::vector<std::string> parts = split(lower_case(setting), "= \t");
  const std::string& keyword = parts[0];
  if (keyword == "sessiontype") return parts[1] != "default";
  const bool is_off = parts[1] == "no" || parts[1] == "false" || parts[1] == "none";
  return !is_off && (keyword == "stdinnull" || keyword == "forkafterauthentication" ||
                     keyword == "requesttty" || keyword == "remotecommand");
}

void append_word(std::string& text, std::string_view word) {
  const bool needs_quotes = word.find_first_of(" \t\r\n\"'\\") != word.npos;
  if (!text.empty()) text += ' ';
  if (needs_quotes) text += '"';
  for (const char letter : word) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  if (needs_quotes) text += '"';
}

}  // namespace

std::vector<std::string> split_quoted(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const std::string_view escapable = quote == 0 ? " \"'\\" : quote == '"' ? "\"\\" : "";
    if (letter == '\\' && text.find_first_of(escapable, index + 1) == index + 1) {
      words.back() += text[++index];
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  return quote == 0 ? words : split(text, " \t");
}

SortedSshOptions sort_ssh_options(std::string_view text) {
  const std::vector<std::string> words = split_quoted(text);
  SortedSshOptions sorted;
  for (auto next = words.begin(); next != words.end();) {
    const std::string& word = *next++;
    if (word.size() < 2 || word[0] != '-') fail("ssh would not take {}", in_quotes(word));
    std::size_t at = 1;
    for (; at < word.size() && !is_among(ssh_letters_with_value, word[at]); ++at) {
      const bool is_usable = is_among(usable_ssh_flags, word[at]);
      if (!is_usable && !is_among(unusable_ssh_flags, word[at]))
        fail("ssh would not take {}", in_quotes(word));
      append_word(is_usable ? sorted.usable : sorted.unusable, std::string{'-', word[at]});
    }
    if (at == word.size()) continue;
    const std::string option = {'-', word[at]};
    const std::string value = at + 1 == word.size() && next != words.end() ? *next++ : word.substr(at + 1);
    if (!is_ssh_value(word[at], value))
      fail("ssh would not take {} with the value {}", option, in_quotes(value));
    std::string& part = option == "-o" && is_unusable_setting(value) ? sorted.unusable : sorted.usable;
    append_word(part, option);
    append_word(part, value);
  }
  if (sorted.unusable.empty()) sorted.usable = trim(text);
  return sorted;
}

}  // namespace plait
