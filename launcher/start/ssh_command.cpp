#include "launcher/start/ssh_command.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/start/kubernetes.hpp"

namespace plait {

std::vector<std::string> ssh_command(const Settings& settings, const HostPlan& host) {
  // A launcher pod need not run sshd, and its own name may not have resolved yet when the job was planned.
  if (host.user.empty() && is_name_of_pod(host.name, host_name())) return {"/bin/sh", "-c"};

  std::vector<std::string> words = split_quoted(settings.ssh);
  if (words.empty()) fail("PLAIT_SSH names no command");
  if (host.ssh_port != 0) {
    // Of several ports ssh takes the first. What precedes ssh itself is a wrapper with options of its own.
    const auto ssh = std::ranges::find_if(
        words, [](const std::string& word) { return word == "ssh" || word.ends_with("/ssh"); });
    words.insert(ssh == words.end() ? ssh : ssh + 1, {"-p", std::to_string(host.ssh_port)});
  }
  for (std::string& word : split_quoted(settings.ssh_args)) words.push_back(std::move(word));
  words.push_back(host.user.empty() ? host.name : host.user + '@' + host.name);
  return words;
}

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

}  // namespace plait
