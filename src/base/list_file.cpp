#include "base/list_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/quoting.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

std::string_view plain_text(std::string_view text, std::string_view path) {
  if (text.find('\0') != text.npos) fail("{} is UTF-16 or not text; save it as ASCII or UTF-8", path);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

// What a word processor or a web page puts in the place of a blank, a dash or a quote.
void refuse_typography(std::string_view rest) {
  for (const std::string_view sign : {"\u00A0", "\u200B", "\u2013", "\u2014", "\u2018", "\u201C", "\uFEFF"}) {
    if (rest.starts_with(sign)) {
      fail("{} is a typographic blank, dash or quote; type the plain one, or put the word in quotes",
           in_quotes(sign));
    }
  }
}

// Takes a word from the front of `line`, which starts with one.
std::string take_word(std::string_view& line) {
  std::string word;
  char quote = 0;
  for (; !line.empty(); line.remove_prefix(1)) {
    const char letter = line.front();
    const std::string_view escapable = quote == 0 ? "\\\"' #" : quote == '"' ? "\\\"" : "";
    if (quote == 0) refuse_typography(line);
    if (quote == 0 && (letter == ' ' || letter == '\t' || line == "\\")) break;
    if (letter == '\\' && line.size() > 1 && escapable.find(line[1]) != escapable.npos) {
      line.remove_prefix(1);
      word += line.front();
    } else if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      word += letter;
    }
  }
  if (quote != 0) fail("the quote {} is not closed", quote);
  return word;
}

// Returns whether the next line continues this one.
bool add_words(std::string_view line, std::vector<std::string>& words) {
  for (; !line.empty() && !line.starts_with('#'); line = trim(line)) {
    if (line == "\\") return true;
    words.push_back(take_word(line));
  }
  return false;
}

}  // namespace

std::string read_list_file(const std::string& path) {
  const std::string action = fmt::format("read '{}'", path);
  const FileDescriptor file(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), action));
  std::string text;
  std::array<char, 65'536> block{};
  while (const ssize_t size = checked(::read(file.get(), block.data(), block.size()), action)) {
    text.append(block.data(), size);
    if (text.size() > max_list_file_bytes) {
      fail("{} is larger than the limit of {} MiB", path, max_list_file_bytes >> 20);
    }
  }
  return text;
}

void for_each_entry(std::string_view text, std::string_view path,
                    const std::function<void(std::string_view)>& visit) {
  text = plain_text(text, path);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const std::string_view entry = trim(line.substr(0, line.find('#')));
    try {
      if (!entry.empty()) visit(entry);
    } catch (const Error& error) {
      fail("{}:{}: {}", path, number, error.what());
    }
  }
}

void for_each_command(std::string_view text, std::string_view path,
                      const std::function<void(const std::vector<std::string>&)>& visit) {
  for_each_numbered_command(text, path, [&](std::size_t, const auto& words) { visit(words); });
}

void for_each_numbered_command(
    std::string_view text, std::string_view path,
    const std::function<void(std::size_t, const std::vector<std::string>&)>& visit) {
  text = plain_text(text, path);
  for (std::size_t number = 1; !text.empty();) {
    const std::size_t first_number = number++;
    try {
      std::vector<std::string> words;
      while (add_words(trim(take_line(text)), words) && !text.empty()) ++number;
      if (!words.empty()) visit(first_number, words);
    } catch (const Error& error) {
      fail("{}:{}: {}", path, first_number, error.what());
    }
  }
}

}  // namespace plait
