#include "base/congestion_control.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace plait {
namespace {

bool paces(std::string_view name) { return name.starts_with("bbr"); }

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
  if (paces(congestion_control_of(socket))) set_congestion_control(socket, "reno");
}

void allow_pacing(int socket, std::string_view systems_choice) {
  if (paces(systems_choice) && congestion_control_of(socket) == "reno")
    set_congestion_control(socket, systems_choice);
}

}  // namespace plait
