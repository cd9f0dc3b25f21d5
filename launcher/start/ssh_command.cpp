#include "launcher/start/ssh_command.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/ssh_arguments.hpp"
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

}  // namespace plait
