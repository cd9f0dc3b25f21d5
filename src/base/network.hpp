// IP addresses, interfaces and TCP sockets. Every socket made here is non-blocking and close-on-exec, and
// connections have Nagle's algorithm off.
#pragma once

#include <sys/socket.h>

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_descriptor.hpp"
#include "base/settings.hpp"

namespace plait {

// Either version; an IPv4 address is kept in its mapped form, ::ffff:a.b.c.d. Plain enough for the wire.
struct IpAddress {
  std::array<std::uint8_t, 16> octets{};

  static std::optional<IpAddress> parse(std::string_view text);
  static IpAddress loopback();

  bool is_v4() const;
  bool is_loopback() const;
  // Whether `other` is of the same version and has the same first `prefix` bits (at most 32 for IPv4).
  bool same_subnet(const IpAddress& other, int prefix) const;
  std::string text() const;

  auto operator<=>(const IpAddress&) const = default;
};

struct SocketAddress {
  IpAddress ip;
  std::uint16_t port = 0;

  // Both use the forms 10.0.0.1:80 and [fd00::1]:80.
  static std::optional<SocketAddress> parse(std::string_view text);
  std::string text() const;

  auto operator<=>(const SocketAddress&) const = default;
};

// All zeros unless it is of either IP version.
SocketAddress from_kernel(const sockaddr* address);

struct InterfaceAddress {
  std::string name;  // of the device, without an alias such as ":1"
  IpAddress ip;
  int prefix = 0;
};

// The addresses of all interfaces that are up, IPv4 first. Loopback and IPv6 link-local ones are left out.
std::vector<InterfaceAddress> list_interfaces();

// Those of `all` that PLAIT_TCP_INTERFACES allows. An entry is a name, perhaps with wildcards, an address or
// a CIDR range; a `^` makes it and all later ones exclusions. Throws on a malformed entry.
std::vector<InterfaceAddress> filter_interfaces(std::vector<InterfaceAddress> all, const NameList& entries);

// Listens on all addresses of both IP versions, on a free port of `ports`. Throws if there is none.
FileDescriptor listen_tcp(PortRange ports);

// These three give an empty descriptor, with errno set, if they fail.

// A further listener on the port of `listener`, for what comes to `address` through its own device. Its
// connections answer through that device, whatever the routing table says.
FileDescriptor listen_on_device(int listener, const InterfaceAddress& address);
FileDescriptor accept_tcp(int listener);
struct ConnectOptions {
  std::optional<IpAddress> from;  // the source address
  std::string_view device;        // overrides the routing table
  bool is_probe = false;          // see port_probe.hpp
  bool avoids_pacing = false;     // see congestion_control.hpp
};
// The socket turns writable once the outcome is known, which socket_error then tells.
FileDescriptor start_connect(const SocketAddress& to, const ConnectOptions& options = {});

// The source address that the routing table gives, if there is a route. Nothing is sent. May throw a
// Shortage.
std::optional<IpAddress> source_address_for(const IpAddress& destination);

// Takes the socket's pending error: an errno value, or 0.
int socket_error(int socket);
SocketAddress local_address(int socket);
// All zeros if the socket is not connected.
SocketAddress remote_address(int socket);
inline bool is_connected(int socket) { return remote_address(socket).port != 0; }
// Makes closing drop what is queued and reset the peer's end.
void reset_on_close(int socket);
bool set_socket_option(int socket, int level, int option, int value);

}  // namespace plait
