#include "launcher/plan/cores/core_claims.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// Nobody listens on the socket, so it takes no connection.
FileDescriptor bind_abstract_name(const std::string& name) {
  FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const socklen_t size = offsetof(sockaddr_un, sun_path) + 1 + length;
  if (socket && ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), size) != 0) socket.reset();
  return socket;
}

}  // namespace

bool CoreClaims::claim(std::span<const Cpu> cpus) {
  const std::size_t before = held_.size();
  for (const Cpu& cpu : cpus) {
    if (held_.emplace_back(bind_abstract_name(fmt::format("{}-{}", prefix_, cpu.number)))) continue;
    held_.resize(before);
    return false;
  }
  return true;
}

// To try each name would make a job that starts at this moment find it taken.
std::set<int> CoreClaims::taken() const {
  const std::string mark = fmt::format(" @{}-", prefix_);
  std::set<int> numbers;
  std::ifstream sockets("/proc/net/unix");
  for (std::string line; std::getline(sockets, line);) {
    const std::size_t at = line.find(mark);
    if (at == line.npos) continue;
    if (const auto number = parse_number<int>(std::string_view(line).substr(at + mark.size())))
      numbers.insert(*number);
  }
  return numbers;
}

}  // namespace plait
