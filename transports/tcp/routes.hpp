// Which pairs of addresses might join two ranks. Only a handshake shows which of them do.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/host_memory.hpp"
#include "base/network.hpp"

namespace plait::tcp {

// From a file of /proc or /sys; 0 if there is none. May throw a Shortage.
int read_kernel_number(const std::string& path);

// What a rank publishes. Position 0 is always loopback.
struct Endpoint {
  std::uint16_t port = 0;
  std::vector<InterfaceAddress> addresses;
  HostMemory::Locator path_table;

  Endpoint(std::uint16_t port, const std::vector<InterfaceAddress>& interfaces);
  static std::optional<Endpoint> parse(std::string_view text);
  std::string text() const;

  // Names a device by the position of its first address.
  int device_of(int address) const;
  // Apart from loopback.
  int devices() const;
};

// This rank's side of every route.
struct LocalHost {
  Endpoint endpoint;
  std::vector<InterfaceAddress> all_interfaces;  // whatever the filter says

  // Whether another device is on the subnet of `address`, so that the routing table cannot tell them apart.
  bool shares_subnet(const InterfaceAddress& address) const;
};

// Two devices, one on each host.
struct Link {
  int local = 0;
  int remote = 0;

  bool touches(const Link& other) const { return local == other.local || remote == other.remote; }
  bool operator==(const Link&) const = default;
};

struct Route {
  int local_address = 0;  // positions in the two endpoints
  int remote_address = 0;
  Link link;
  InterfaceAddress from;
  SocketAddress to;
  bool pinned = false;     // to the device, against the routing table
  bool preferred = false;  // else it stands in where the preferred routes of its devices fail

  // Starts to connect. Gives an empty descriptor, with errno set, if that fails at once, and may throw
  // a Shortage.
  FileDescriptor dial(int attempt, bool is_probe = false) const;
  std::string text() const;
};

Route make_route(const LocalHost& local_host, const Endpoint& peer, int local_address, int remote_address);

// The source address that the routing table gives for a destination.
using SourceFinder = std::function<std::optional<IpAddress>(const IpAddress&)>;

// For a peer on another host. The preferred routes cover each device on a shared subnet once, and both ranks
// arrive at the same ones.
std::vector<Route> plan_routes(const LocalHost& local_host, const Endpoint& peer,
                               const SourceFinder& source_for);

}  // namespace plait::tcp
