#include "base/port_probe.hpp"

#include <linux/filter.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <iterator>

#include "base/error.hpp"
#include "base/network.hpp"

namespace plait {
namespace {

// The least that Linux allows on 64-bit processors is 1,152. An ordinary call offers a whole segment or more.
constexpr int probe_window = 1200;
constexpr int seconds_in_a_day = 24 * 60 * 60;

// The filter gives the position of a listener among those that share the port.
bool steer_probes_to_second(int listener) {
  constexpr auto ip_header = static_cast<std::uint32_t>(SKF_NET_OFF);
  sock_filter code[] = {
      // X = the length of the IP header
      BPF_STMT(BPF_LDX | BPF_IMM, 40),
      BPF_STMT(BPF_LD | BPF_B | BPF_ABS, ip_header),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 0x60, 1, 0),
      BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, ip_header),
      // Is it a SYN, with a probe's window?
      BPF_STMT(BPF_LD | BPF_B | BPF_IND, ip_header + offsetof(tcphdr, th_flags)),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 0, 3),
      BPF_STMT(BPF_LD | BPF_H | BPF_IND, ip_header + offsetof(tcphdr, th_win)),
      BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, probe_window, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, 1),
      BPF_STMT(BPF_RET | BPF_K, 0),
  };
  const sock_fprog filter{std::size(code), code};
  return setsockopt(listener, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &filter, sizeof filter) == 0;
}

bool listen_beside(int listener, int second, const sockaddr_storage& address) {
  char device[IFNAMSIZ]{};
  socklen_t length = sizeof device;
  if (getsockopt(listener, SOL_SOCKET, SO_BINDTODEVICE, device, &length) == 0 && length > 0)
    setsockopt(second, SOL_SOCKET, SO_BINDTODEVICE, device, length);
  if (address.ss_family == AF_INET6) set_socket_option(second, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  for (const int sharer : {listener, second}) set_socket_option(sharer, SOL_SOCKET, SO_REUSEPORT, 1);
  set_socket_option(second, SOL_SOCKET, SO_REUSEADDR, 1);
  return set_socket_option(second, IPPROTO_TCP, TCP_DEFER_ACCEPT, seconds_in_a_day) &&
         bind(second, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
         listen(second, SOMAXCONN) == 0;
}

}  // namespace

FileDescriptor answer_probes_for(int listener) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  FileDescriptor second(socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (second && listen_beside(listener, second.get(), address) && steer_probes_to_second(second.get()))
    return second;
  fail_if_shortage("listen for probes");
  return {};
}

void mark_as_probe(int socket) {
  set_socket_option(socket, IPPROTO_TCP, TCP_WINDOW_CLAMP, probe_window);
  reset_on_close(socket);  // or its end would count as data
}

}  // namespace plait
