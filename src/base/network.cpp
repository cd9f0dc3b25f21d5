#include "base/network.hpp"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/congestion_control.hpp"
#include "base/error.hpp"
#include "base/port_probe.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

constexpr std::size_t v4_offset = 12;
constexpr IpAddress any_v4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}};
constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

union KernelAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

KernelAddress to_kernel(const SocketAddress& address) {
  KernelAddress result{};
  if (address.ip.is_v4()) {
    result.v4 = {.sin_family = AF_INET, .sin_port = htons(address.port)};
    std::memcpy(&result.v4.sin_addr, &address.ip.octets[v4_offset], sizeof(in_addr));
  } else {
    result.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
    std::memcpy(&result.v6.sin6_addr, address.ip.octets.data(), sizeof(in6_addr));
  }
  return result;
}

SocketAddress address_by(decltype(getsockname)* query, int socket) {
  KernelAddress address{};
  socklen_t size = sizeof address;
  query(socket, &address.any, &size);
  return from_kernel(&address.any);
}

int prefix_of(const sockaddr* netmask) {
  const IpAddress mask = from_kernel(netmask).ip;
  int bits = 0;
  for (std::size_t i = netmask->sa_family == AF_INET ? v4_offset : 0; i < mask.octets.size(); ++i) {
    bits += std::popcount(mask.octets[i]);
  }
  return bits;
}

bool is_link_local_v6(const IpAddress& ip) { return ip.octets[0] == 0xfe && (ip.octets[1] & 0xc0) == 0x80; }

// One entry of PLAIT_TCP_INTERFACES.
class InterfacePattern {
 public:
  explicit InterfacePattern(std::string_view entry) : name_(entry) {
    const std::size_t slash = entry.find('/');
    network_ = IpAddress::parse(entry.substr(0, slash));
    const int most = network_ && network_->is_v4() ? 32 : 128;
    prefix_ = slash == entry.npos ? most : parse_number<int>(entry.substr(slash + 1)).value_or(-1);
    if (entry.empty() || (slash != entry.npos && !network_) || prefix_ < 0 || prefix_ > most) {
      fail(ErrorClass::arg,
           "PLAIT_TCP_INTERFACES has the entry '{}', but each must be a name such as eth0 or a range such as "
           "10.1.0.0/16",
           entry);
    }
  }

  bool matches(const InterfaceAddress& candidate) const {
    return network_ ? network_->same_subnet(candidate.ip, prefix_)
                    : fnmatch(name_.c_str(), candidate.name.c_str(), 0) == 0;
  }

 private:
  std::string name_;
  std::optional<IpAddress> network_;
  int prefix_;
};

FileDescriptor open_socket(const IpAddress& version, int type = SOCK_STREAM) {
  return FileDescriptor(socket(version.is_v4() ? AF_INET : AF_INET6, type | socket_flags, 0));
}

bool bind_to(int socket, const SocketAddress& address) {
  const KernelAddress kernel = to_kernel(address);
  return bind(socket, &kernel.any, sizeof kernel) == 0;
}

bool connect_to(int socket, const SocketAddress& address) {
  const KernelAddress kernel = to_kernel(address);
  return connect(socket, &kernel.any, sizeof kernel) == 0;
}

// Before Linux 5.7 this needs a privilege.
bool bind_to_device(int socket, std::string_view device) {
  return setsockopt(socket, SOL_SOCKET, SO_BINDTODEVICE, device.data(), device.size()) == 0;
}

bool listen_at(int socket, const SocketAddress& address) {
  if (!address.ip.is_v4()) set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  return bind_to(socket, address) && listen(socket, SOMAXCONN) == 0;
}

}  // namespace

SocketAddress from_kernel(const sockaddr* address) {
  SocketAddress result;
  if (address->sa_family == AF_INET) {
    const auto* v4 = reinterpret_cast<const sockaddr_in*>(address);
    result = {any_v4, ntohs(v4->sin_port)};
    std::memcpy(&result.ip.octets[v4_offset], &v4->sin_addr, sizeof(in_addr));
  } else if (address->sa_family == AF_INET6) {
    const auto* v6 = reinterpret_cast<const sockaddr_in6*>(address);
    result.port = ntohs(v6->sin6_port);
    std::memcpy(result.ip.octets.data(), &v6->sin6_addr, sizeof(in6_addr));
  }
  return result;
}

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  const std::string terminated(text);
  IpAddress ip = any_v4;
  if (inet_pton(AF_INET, terminated.c_str(), &ip.octets[v4_offset]) == 1) return ip;
  if (inet_pton(AF_INET6, terminated.c_str(), ip.octets.data()) == 1) return ip;
  return std::nullopt;
}

IpAddress IpAddress::loopback() { return *parse("127.0.0.1"); }

bool IpAddress::is_v4() const { return std::memcmp(octets.data(), any_v4.octets.data(), v4_offset) == 0; }

bool IpAddress::is_loopback() const { return is_v4() ? octets[v4_offset] == 127 : *this == *parse("::1"); }

bool IpAddress::same_subnet(const IpAddress& other, int prefix) const {
  if (is_v4() != other.is_v4()) return false;
  int bits = prefix + (is_v4() ? 8 * static_cast<int>(v4_offset) : 0);
  for (std::size_t i = 0; i < octets.size() && bits > 0; ++i, bits -= 8) {
    if ((octets[i] ^ other.octets[i]) >> (8 - std::min(bits, 8)) != 0) return false;
  }
  return true;
}

std::string IpAddress::text() const {
  char text[INET6_ADDRSTRLEN];
  return is_v4() ? inet_ntop(AF_INET, &octets[v4_offset], text, sizeof text)
                 : inet_ntop(AF_INET6, octets.data(), text, sizeof text);
}

std::optional<SocketAddress> SocketAddress::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto ip = IpAddress::parse(host);
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!ip || !port) return std::nullopt;
  return SocketAddress{*ip, *port};
}

std::string SocketAddress::text() const {
  return ip.is_v4() ? fmt::format("{}:{}", ip.text(), port) : fmt::format("[{}]:{}", ip.text(), port);
}

std::vector<InterfaceAddress> list_interfaces() {
  ifaddrs* first = nullptr;
  checked(getifaddrs(&first), "list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);

  std::vector<InterfaceAddress> result;
  for (const int family : {AF_INET, AF_INET6}) {
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
      if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != family) continue;
      const IpAddress ip = from_kernel(entry->ifa_addr).ip;
      if ((entry->ifa_flags & IFF_UP) == 0 || ip.is_loopback() || is_link_local_v6(ip)) continue;
      const std::string_view label = entry->ifa_name;
      result.push_back({std::string(label.substr(0, label.find(':'))), ip, prefix_of(entry->ifa_netmask)});
    }
  }
  return result;
}

std::vector<InterfaceAddress> filter_interfaces(std::vector<InterfaceAddress> all, const NameList& entries) {
  std::vector<InterfacePattern> wanted;
  std::vector<InterfacePattern> unwanted;
  for (std::string_view entry : entries) {
    const bool excludes = entry.starts_with('^');
    (excludes || !unwanted.empty() ? unwanted : wanted).emplace_back(trim(entry.substr(excludes ? 1 : 0)));
  }
  std::erase_if(all, [&](const InterfaceAddress& candidate) {
    const auto matches = [&](const InterfacePattern& pattern) { return pattern.matches(candidate); };
    return std::ranges::any_of(unwanted, matches) ||
           (!wanted.empty() && std::ranges::none_of(wanted, matches));
  });
  return all;
}

FileDescriptor listen_tcp(PortRange ports) {
  const bool has_v6 = bool(open_socket(IpAddress{}));
  if (!has_v6) fail_if_shortage("make a socket");
  const IpAddress any = has_v6 ? IpAddress{} : any_v4;
  // Ranks of one host start at different ports, or the last would try as many as there are ranks.
  const int count = ports.last - ports.first + 1;
  for (int i = 0; i < count; ++i) {
    const auto port = static_cast<std::uint16_t>(ports.first + (getpid() + i) % count);
    FileDescriptor listener = open_socket(any);
    if (listener && listen_at(listener.get(), {any, port})) return listener;
    if (errno != EADDRINUSE || port == 0) fail_with_errno(fmt::format("listen on TCP port {}", port));
  }
  fail("all TCP ports from {} to {} are in use; widen PLAIT_TCP_PORTS, since each rank on a host needs one",
       ports.first, ports.last);
}

FileDescriptor listen_on_device(int listener, const InterfaceAddress& address) {
  FileDescriptor socket = open_socket(address.ip);
  if (!socket || !bind_to_device(socket.get(), address.name)) return {};
  // Both must agree to share the port. Other ranks do not ask to, so it stays closed to them.
  for (const int sharer : {listener, socket.get()}) set_socket_option(sharer, SOL_SOCKET, SO_REUSEPORT, 1);
  if (!listen_at(socket.get(), {address.ip, local_address(listener).port})) return {};
  return socket;
}

FileDescriptor accept_tcp(int listener) {
  FileDescriptor socket(accept4(listener, nullptr, nullptr, socket_flags));
  if (socket) set_socket_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  return socket;
}

FileDescriptor start_connect(const SocketAddress& to, const ConnectOptions& options) {
  FileDescriptor socket = open_socket(to.ip);
  if (!socket) return {};
  set_socket_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  if (options.is_probe) mark_as_probe(socket.get());
  if (options.avoids_pacing) avoid_pacing(socket.get());
  if (options.from) {
    set_socket_option(socket.get(), IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
    if (!bind_to(socket.get(), {*options.from})) return {};
  }
  if (!options.device.empty()) bind_to_device(socket.get(), options.device);
  if (!connect_to(socket.get(), to) && errno != EINPROGRESS) return {};
  return socket;
}

std::optional<IpAddress> source_address_for(const IpAddress& destination) {
  const FileDescriptor socket = open_socket(destination, SOCK_DGRAM);
  if (socket && connect_to(socket.get(), {destination, 1})) return local_address(socket.get()).ip;
  fail_if_shortage("look up a route");
  return std::nullopt;
}

int socket_error(int socket) {
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

SocketAddress local_address(int socket) { return address_by(getsockname, socket); }

SocketAddress remote_address(int socket) { return address_by(getpeername, socket); }

void reset_on_close(int socket) {
  const linger none{.l_onoff = 1, .l_linger = 0};
  setsockopt(socket, SOL_SOCKET, SO_LINGER, &none, sizeof none);
}

bool set_socket_option(int socket, int level, int option, int value) {
  return setsockopt(socket, level, option, &value, sizeof value) == 0;
}

}  // namespace plait
