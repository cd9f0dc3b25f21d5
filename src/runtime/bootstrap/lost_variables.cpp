// A rank that was started through `env -i` has lost mpirun's variables, but still has its socket.

#include <dirent.h>

#include <cstdlib>
#include <vector>

#include "base/codec.hpp"
#include "base/service_wire.hpp"
#include "base/text.hpp"
#include "runtime/bootstrap/launchers.hpp"
#include "runtime/bootstrap/pmi_connection.hpp"

namespace plait {
namespace {

// There are several if one mpirun runs inside another.
std::vector<int> sockets_of_mpirun() {
  std::vector<int> sockets;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/fd"), closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const int fd = parse_number<int>(entry->d_name).value_or(-1);
    if (abstract_name_of_peer(fd).starts_with(pmi_socket_prefix)) sockets.push_back(fd);
  }
  return sockets;
}

// Only the process that the daemon has started is surely meant to be the rank. A script may clear the
// variables of a child so that it runs alone.
bool is_started_by_peer(int socket) {
  return getpgrp() == getpid() && own_users_process(socket) == getppid();
}

void restore_variables_from(int socket) {
  const PmiMessage answer = PmiConnection::borrowing(socket).ask("cmd=plait_variables", "plait_variables");
  const std::string bytes = bytes_from_hex(answer.text("all")).value_or("");
  for (const auto& [name, value] : Decoder(bytes).next<Environment>())
    checked(setenv(name.c_str(), value.c_str(), 0), "restore mpirun's variables");
}

}  // namespace

Environment rank_environment() {
  Environment environment = current_environment();
  for (const std::string_view name : {pmi_socket_variable, {"PMI_FD"}, {"PMI_PORT"}, {"PMIX_NAMESPACE"}}) {
    if (environment.contains(name)) return environment;
  }
  const std::vector<int> sockets = sockets_of_mpirun();
  for (const int socket : sockets) {
    if (!is_started_by_peer(socket)) continue;
    restore_variables_from(socket);
    return current_environment();
  }
  if (!sockets.empty()) PmiConnection::borrowing(sockets.back()).post("cmd=plait_alone");
  return environment;
}

}  // namespace plait
