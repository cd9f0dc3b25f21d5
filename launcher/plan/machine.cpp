#include "launcher/plan/machine.hpp"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/network.hpp"
#include "base/site_defaults.hpp"
#include "base/text.hpp"
#include "launcher/plan/cores/topology.hpp"
#include "launcher/plan/schedulers/command_output.hpp"

namespace plait {
namespace {

bool is_own_address(const sockaddr& address, const ifaddrs* interfaces) {
  const auto v4 = [](const sockaddr& any) {
    return reinterpret_cast<const sockaddr_in&>(any).sin_addr.s_addr;
  };
  const auto v6 = [](const sockaddr& any) { return &reinterpret_cast<const sockaddr_in6&>(any).sin6_addr; };
  const bool is_v4 = address.sa_family == AF_INET;
  if (is_v4 ? ntohl(v4(address)) >> 24 == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(v6(address))) return true;
  for (const ifaddrs* own = interfaces; own != nullptr; own = own->ifa_next) {
    if (own->ifa_addr == nullptr || own->ifa_addr->sa_family != address.sa_family) continue;
    if (is_v4 ? v4(address) == v4(*own->ifa_addr) : IN6_ARE_ADDR_EQUAL(v6(address), v6(*own->ifa_addr))) {
      return true;
    }
  }
  return false;
}

// A name that does not resolve may still be one that ssh knows.
bool resolves_to_this_host(const std::string& host) { return !own_addresses_of(host).empty(); }

// Keeps the symbolic links of $PWD, since other hosts may mount the folder elsewhere.
std::string working_directory() {
  const std::unique_ptr<char, void (*)(void*)> path(get_current_dir_name(), std::free);
  return path ? path.get() : "/";
}

}  // namespace

std::vector<std::string> own_addresses_of(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* addresses = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &addresses) != 0) return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address_owner(addresses, freeaddrinfo);
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) interfaces = nullptr;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> interface_owner(interfaces, freeifaddrs);

  std::vector<std::string> own;
  for (const addrinfo* entry = addresses; entry != nullptr; entry = entry->ai_next) {
    if (is_own_address(*entry->ai_addr, interfaces)) own.push_back(from_kernel(entry->ai_addr).ip.text());
  }
  return own;
}

bool is_command(const std::string& command, std::string_view search_path) {
  if (command.find('/') != command.npos) return access(command.c_str(), X_OK) == 0;
  return std::ranges::any_of(split(search_path, ":"), [&](const std::string& folder) {
    return access((folder + '/' + command).c_str(), X_OK) == 0;
  });
}

Machine this_machine(const Environment& environment) {
  const auto is_on_path = [folders = std::string(value_of(environment, "PATH"))](const std::string& command) {
    return is_command(command, folders);
  };
  return {.name = host_name(),
          .directory = working_directory(),
          .has_address_of = resolves_to_this_host,
          .has_command = is_on_path,
          .count =
              [](Level level) {
                return static_cast<int>(group_by(load_topology(is_cache(level)).cpus, level).size());
              },
          .output_of = command_output,
          .site_defaults_file = site_defaults_file()};
}

}  // namespace plait
