#include "launcher/start/openssh.hpp"

#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

// What ssh's own options say.
struct SshOptions {
  Environment chosen;  // by keyword, all in lower case
  std::string config_file;
  std::size_t end = 1;  // the index of the first word that is none of them

  void take(char letter, const std::string& value) {
    if (letter == 'F') config_file = value;
    if (letter == 'J') chosen.emplace("proxyjump", value);
    if (letter != 'o') return;
    const SshConfigLine line = parse_ssh_config_line(value);
    if (!line.arguments.empty()) chosen.emplace(line.keyword, lower_case(line.arguments.front()));
  }
};

SshOptions read_ssh_options(const std::vector<std::string>& words) {
  SshOptions options;
  const std::size_t host = words.size() - 2;
  for (std::size_t& index = options.end;
       index < host && words[index].starts_with('-') && words[index] != "--"; ++index) {
    const std::string& word = words[index];
    const std::size_t with_value = word.find_first_of("BbcDEeFIiJLlmOoPpQRSWw");
    if (word.find('M') < with_value) options.chosen.emplace("controlmaster", "yes");
    if (with_value == word.npos) continue;
    options.take(word[with_value],
                 with_value + 1 < word.size() ? word.substr(with_value + 1) : words[++index]);
  }
  return options;
}

// Asking it with -V would cost a process, and its name says little.
bool is_openssh_program(const std::string& path) {
  constexpr std::uintmax_t largest = 16 << 20;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (size > largest) return false;
  std::string bytes(size, '\0');
  std::ifstream(path).read(bytes.data(), std::ssize(bytes));
  return bytes.starts_with("\177ELF") && bytes.find("OpenSSH_") != bytes.npos &&
         bytes.find("batchmode") != bytes.npos;
}

}  // namespace

bool OpenSshDefaults::is_openssh(const std::string& path) {
  const auto [known, is_new] = is_openssh_.emplace(path, false);
  if (is_new) known->second = is_openssh_program(path);
  return known->second;
}

void OpenSshDefaults::add_to(ProcessSpec& ssh) {
  if (!is_openssh(ssh.path)) return;
  const SshOptions options = read_ssh_options(ssh.arguments);
  if (!config_) {
    config_.emplace(std::string(value_of(ssh.environment, "HOME")));
    options.config_file.empty() ? config_->read_usual_files()
                                : config_->read(resolve_path(ssh.directory, options.config_file));
  }
  const std::string& destination = ssh.arguments[ssh.arguments.size() - 2];
  const std::string host = destination.substr(destination.rfind('@') + 1);
  const auto choice = [&](std::string_view keyword) {
    const auto option = options.chosen.find(keyword);
    return option != options.chosen.end() ? option->second : config_->value(keyword, host);
  };
  const auto is_on = [&](std::string_view keyword) {
    const std::string value = choice(keyword).value_or("no");
    return value != "no" && value != "false" && value != "none";
  };
  std::vector<std::string> added;

  // Without a terminal ssh would open a window for each host, or else send empty passwords.
  const std::string askpass = lower_case(value_of(ssh.environment, "SSH_ASKPASS_REQUIRE"));
  if (!choice("batchmode") && askpass != "force" && askpass != "prefer") {
    added.insert(added.end(), {"-o", "BatchMode=yes"});
    ssh.environment["SSH_ASKPASS_REQUIRE"] = "never";  // the ssh to a jump host inherits no option
  }
  // This ssh ends with the job, and would take other sessions along. It still uses a master that exists.
  // Under ControlPersist the master is a process of its own, which outlives mpirun.
  if (!options.chosen.contains("controlmaster") && (in_daemon_ || !is_on("controlpersist")))
    added.insert(added.end(), {"-o", "ControlMaster=no"});
  // Behind a proxy the limit would take in the whole login to the gateway, which may wait for a person.
  if (!choice("connecttimeout") && !is_on("proxyjump") && !is_on("proxycommand") &&
      connect_timeout_ != Duration()) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(connect_timeout_);
    added.insert(added.end(), {"-o", fmt::format("ConnectTimeout={}", seconds.count())});
  }
  ssh.arguments.insert(ssh.arguments.begin() + static_cast<std::ptrdiff_t>(options.end), added.begin(),
                       added.end());
}

}  // namespace plait
