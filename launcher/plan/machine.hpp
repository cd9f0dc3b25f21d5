#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "launcher/plan/command_line.hpp"
#include "launcher/plan/cores/cpu_list.hpp"

namespace plait {

// What planning asks of the host that mpirun runs on. The questions that take time are asked only if needed.
struct Machine {
  std::string name;
  std::string directory;
  std::function<bool(const std::string& host)> has_address_of;
  std::function<bool(const std::string& command)> has_command;
  std::function<int(Level)> count;  // of the cores, sockets and so on that mpirun may use
  // As command_output.
  std::function<std::optional<std::string>(const std::vector<std::string>& command,
                                           std::chrono::seconds patience)>
      output_of = [](const std::vector<std::string>&, std::chrono::seconds) { return std::nullopt; };
  // As `count`, for those that the request's lists of CPUs leave.
  std::function<int(Level, const BindingRequest&)> count_listed = count_listed_parts;
  std::string site_defaults_file = {};  // none if empty

  int count_usable(Level level, const BindingRequest& request) const {
    return request.allowed.empty() && request.excluded.empty() ? count(level) : count_listed(level, request);
  }
};

// The addresses of this host that a name or an address stands for.
std::vector<std::string> own_addresses_of(const std::string& host);

// Whether a shell would find it.
bool is_command(const std::string& command, std::string_view search_path);

Machine this_machine(const Environment& environment);

}  // namespace plait
