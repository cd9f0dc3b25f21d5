#include "launcher/start/ssh_command.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {

std::vector<std::string> ssh_command(const Settings& settings, const HostPlan& host) {
  std::vector<std::string> words = split(settings.ssh + ' ' + settings.ssh_args, " \t");
  if (words.empty()) fail("PLAIT_SSH names no command");
  words.push_back(host.user.empty() ? host.name : host.user + '@' + host.name);
  return words;
}

}  // namespace plait
