#include "base/congestion_control.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <fstream>

namespace plait {
namespace {

void set_congestion_control(int socket, std::string_view name) {
  setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, name.data(), name.size());
}

}  // namespace

std::string congestion_control_of(int socket) {
  char name[16] = {};
  socklen_t size = sizeof name - 1;
  getsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, name, &size);
  return name;
}

void avoid_pacing(int socket) {
  if (congestion_control_of(socket).starts_with("bbr")) set_congestion_control(socket, "reno");
}

void use_systems_congestion_control(int socket) {
  std::string name;
  if (std::ifstream("/proc/sys/net/ipv4/tcp_congestion_control") >> name)
    set_congestion_control(socket, name);
}

}  // namespace plait
