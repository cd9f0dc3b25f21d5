#include "transports/tcp/routes.hpp"

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::tcp {
namespace {

bool on_one_subnet(const InterfaceAddress& a, const InterfaceAddress& b) {
  return a.ip.same_subnet(b.ip, std::max(a.prefix, b.prefix));
}

bool has_address(const std::vector<InterfaceAddress>& list, const IpAddress& ip) {
  return std::ranges::find(list, ip, &InterfaceAddress::ip) != list.end();
}

// Linux by default answers ARP for an address on every device, so replies may miss a pinned socket.
bool answers_arp_on_any_device(const std::string& device) {
  for (const std::string& scope : {std::string("all"), device}) {
    for (const char* name : {"arp_ignore", "arp_filter"}) {
      if (read_kernel_number(fmt::format("/proc/sys/net/ipv4/conf/{}/{}", scope, name)) != 0) return false;
    }
  }
  return true;
}

// The positions of the addresses that the other host lacks. One that both have, such as a container bridge's,
// leads nowhere.
std::vector<int> distinct_addresses(const Endpoint& endpoint,
                                    const std::vector<InterfaceAddress>& other_host) {
  std::vector<int> positions;
  for (int i = 1; i < std::ssize(endpoint.addresses); ++i) {
    if (!has_address(other_host, endpoint.addresses[i].ip)) positions.push_back(i);
  }
  return positions;
}

// First pairs devices one to one, then gives those left over a partner that has one already.
void mark_preferred(std::vector<Route>& routes) {
  for (const int free_ends : {2, 1}) {
    for (Route& route : routes) {
      const auto is_free = [&](int Link::*end) {
        return std::ranges::none_of(routes, [&](const Route& other) {
          return other.preferred && other.link.*end == route.link.*end;
        });
      };
      if (int{is_free(&Link::local)} + int{is_free(&Link::remote)} >= free_ends) route.preferred = true;
    }
  }
}

std::optional<Route> route_through_gateway(const LocalHost& local_host, const Endpoint& peer,
                                           std::vector<int> locals, int remote,
                                           const SourceFinder& source_for) {
  const auto ip_of = [&](int local) { return local_host.endpoint.addresses[local].ip; };
  const IpAddress& target = peer.addresses[remote].ip;
  std::erase_if(locals, [&](int local) { return ip_of(local).is_v4() != target.is_v4(); });
  if (locals.empty()) return std::nullopt;

  const std::optional<IpAddress> source = source_for(target);
  const auto chosen = std::ranges::find_if(locals, [&](int local) { return ip_of(local) == source; });
  if (chosen != locals.end()) return make_route(local_host, peer, *chosen, remote);
  Route route = make_route(local_host, peer, locals.front(), remote);
  route.pinned = source.has_value();  // the table's choice is a device that the user has left out
  return route;
}

}  // namespace

int read_kernel_number(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail_if_shortage("read a setting of the network");
  int value = 0;
  file >> value;
  return value;
}

Endpoint::Endpoint(std::uint16_t port, const std::vector<InterfaceAddress>& interfaces)
    : port(port), addresses{{"lo", IpAddress::loopback(), 8}} {
  addresses.insert(addresses.end(), interfaces.begin(), interfaces.end());
}

std::optional<Endpoint> Endpoint::parse(std::string_view text) {
  const std::vector<std::string> words = split(text, " ");
  const std::vector<std::string> head = split(words.empty() ? "" : words.front(), ".");
  const auto port = head.empty() ? std::nullopt : parse_number<std::uint16_t>(head.front());
  if (!port) return std::nullopt;
  Endpoint endpoint(*port, {});
  if (head.size() == 4) {
    endpoint.path_table = {parse_number<std::int32_t>(head[1]).value_or(0),
                           parse_number<std::int32_t>(head[2]).value_or(-1),
                           parse_number<std::uint64_t>(head[3]).value_or(0)};
  }
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::vector<std::string> parts = split(word, "/");
    if (parts.size() != 3) return std::nullopt;
    const auto ip = IpAddress::parse(parts[1]);
    const auto prefix = parse_number<std::uint8_t>(parts[2]);
    if (!ip || !prefix) return std::nullopt;
    endpoint.addresses.push_back({parts[0], *ip, *prefix});
  }
  return endpoint;
}

std::string Endpoint::text() const {
  std::string text = std::to_string(port);
  if (path_table.descriptor >= 0)
    text += fmt::format(".{}.{}.{}", path_table.process, path_table.descriptor, path_table.inode);
  for (const InterfaceAddress& address : std::span(addresses).subspan(1)) {
    text += fmt::format(" {}/{}/{}", address.name, address.ip.text(), address.prefix);
  }
  return text;
}

int Endpoint::device_of(int address) const {
  const auto first = std::ranges::find(addresses, addresses[address].name, &InterfaceAddress::name);
  return static_cast<int>(first - addresses.begin());
}

int Endpoint::devices() const {
  int count = 0;
  for (int address = 1; address < std::ssize(addresses); ++address) count += device_of(address) == address;
  return count;
}

bool LocalHost::shares_subnet(const InterfaceAddress& address) const {
  return std::ranges::any_of(all_interfaces, [&](const InterfaceAddress& other) {
    return other.name != address.name && on_one_subnet(other, address);
  });
}

FileDescriptor Route::dial(int attempt, bool is_probe) const {
  const bool pin_may_be_at_fault = pinned && attempt % 2 == 1 && from.ip.is_v4() &&
                                   from.ip.same_subnet(to.ip, from.prefix) &&
                                   answers_arp_on_any_device(from.name);
  ConnectOptions options{.is_probe = is_probe, .avoids_pacing = true};
  if (!pin_may_be_at_fault) options.from = from.ip;
  if (!pin_may_be_at_fault && pinned) options.device = from.name;
  FileDescriptor socket = start_connect(to, options);
  if (!socket) fail_if_shortage("open a TCP connection");
  return socket;
}

std::string Route::text() const {
  return fmt::format("{} {} -> {}", from.name, from.ip.text(), to.ip.text());
}

Route make_route(const LocalHost& local_host, const Endpoint& peer, int local_address, int remote_address) {
  const InterfaceAddress& from = local_host.endpoint.addresses[local_address];
  const InterfaceAddress& to = peer.addresses[remote_address];
  return {.local_address = local_address,
          .remote_address = remote_address,
          .link = {local_host.endpoint.device_of(local_address), peer.device_of(remote_address)},
          .from = from,
          .to = {to.ip, peer.port},
          .pinned = on_one_subnet(from, to) && local_host.shares_subnet(from)};
}

std::vector<Route> plan_routes(const LocalHost& local_host, const Endpoint& peer,
                               const SourceFinder& source_for) {
  const std::vector<int> locals = distinct_addresses(local_host.endpoint, peer.addresses);
  const std::vector<int> remotes = distinct_addresses(peer, local_host.all_interfaces);
  // With the same addresses, the two may be containers that share a network.
  if (locals.empty() && remotes.empty()) return {make_route(local_host, peer, 0, 0)};

  std::vector<Route> routes;
  for (const int local : locals) {
    for (const int remote : remotes) {
      if (!on_one_subnet(local_host.endpoint.addresses[local], peer.addresses[remote])) continue;
      routes.push_back(make_route(local_host, peer, local, remote));
    }
  }
  mark_preferred(routes);

  for (const int remote : remotes) {
    if (std::ranges::find(routes, remote, &Route::remote_address) != routes.end()) continue;
    if (auto route = route_through_gateway(local_host, peer, locals, remote, source_for))
      routes.push_back(*route);
  }
  return routes;
}

}  // namespace plait::tcp
