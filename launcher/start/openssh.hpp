#pragma once

#include "base/clock.hpp"
#include "launcher/start/ssh_config.hpp"
#include "launcher/system/children.hpp"

namespace plait {

// Gives OpenSSH the options that suit starting a job, where the user has not chosen otherwise. Any other
// remote shell, a wrapper of ssh included, is left as it is.
class OpenSshDefaults {
 public:
  // `in_daemon`: whatever ssh leaves behind is killed when the job ends.
  OpenSshDefaults(Duration connect_timeout, bool in_daemon)
      : connect_timeout_(connect_timeout), in_daemon_(in_daemon) {}

  // Its arguments end with the host and the remote command. All calls must have the same -F.
  void add_to(ProcessSpec& ssh);

 private:
  bool is_openssh(const std::string& path);

  Duration connect_timeout_;
  bool in_daemon_;
  std::map<std::string, bool> is_openssh_;  // by path
  std::optional<SshConfig> config_;
};

}  // namespace plait
