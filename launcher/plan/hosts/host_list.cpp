#include "launcher/plan/hosts/host_list.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// Names go on the command lines of ssh and srun, where a leading dash would make one an option.
bool is_plain_name(std::string_view name) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && name.size() <= max_host_name_length && is_letter(name.front()) &&
         std::ranges::all_of(
             name, [&](char letter) { return is_letter(letter) || letter == '.' || letter == '-'; });
}

bool is_address(int family, std::string_view text) {
  in6_addr address{};
  return inet_pton(family, std::string(text).c_str(), &address) == 1;
}

bool is_host_name(std::string_view name) {
  if (name.find(':') != name.npos) {
    const std::size_t zone = name.find('%');
    return is_address(AF_INET6, name.substr(0, zone)) &&
           (zone == name.npos || is_plain_name(name.substr(zone + 1)));
  }
  // The resolver would take the 4 of `node,4` for the address 0.0.0.4.
  if (name.find_first_not_of("0123456789.") == name.npos) return is_address(AF_INET, name);
  return is_plain_name(name);
}

void add_repeat(Host& host, const Host& repeat) {
  if (host.user.empty()) host.user = repeat.user;
  if (!repeat.user.empty() && repeat.user != host.user) {
    fail("{} is listed for two users, {} and {}", host.name, host.user, repeat.user);
  }
  if (host.most_ranks || repeat.most_ranks) {
    const int sum = host.most_ranks.value_or(host.slots) + repeat.most_ranks.value_or(repeat.slots);
    host.most_ranks = std::min(sum, max_slots);
  }
  if (host.ssh_port != 0 && repeat.ssh_port != 0 && host.ssh_port != repeat.ssh_port) {
    fail("{} is listed with two ports, {} and {}; give each a name in ssh's configuration", host.name,
         host.ssh_port, repeat.ssh_port);
  }
  host.ssh_port = std::max(host.ssh_port, repeat.ssh_port);
  if (!repeat.interface.empty() && repeat.interface != host.interface) {
    if (!host.interface.empty())
      fail("{} is listed with two interfaces, {} and {}", host.name, host.interface, repeat.interface);
    host.interface = repeat.interface;
  }
  host.is_counted = true;
  host.slots += repeat.slots;
}

}  // namespace

void HostList::add(Host host) {
  if (!is_host_name(host.name)) fail("{} is not a host name or an IP address", in_quotes(host.name));
  if (!host.interface.empty() && !is_host_name(host.interface))
    fail("ifhn={} is not a host name or an IP address", in_quotes(host.interface));
  if (!host.user.empty() && !is_plain_name(host.user)) fail("{} is not a user name", in_quotes(host.user));
  host.first_entry = static_cast<int>(entries_.size());
  slots_ += host.slots;
  if (std::max(slots_, host.first_entry + 1) > max_slots)
    fail("there are more than the limit of {} slots", max_slots);

  const auto [place, is_new] = indexes_.emplace(lower_case(host.name), hosts_.size());
  entries_.push_back({place->second, host.slots});
  if (!is_new) return add_repeat(hosts_[place->second], host);
  if (hosts_.size() == max_hosts) fail("there are more than the limit of {} hosts", max_hosts);
  hosts_.push_back(std::move(host));
}

HostList HostList::renamed(const std::function<Host(Host)>& rename) const {
  HostList merged;
  for (const Host& host : hosts_) merged.add(rename(host));
  std::vector<Entry> entries = entries_;
  for (Entry& entry : entries) entry.host = merged.entries_[entry.host].host;
  merged.entries_ = std::move(entries);
  return merged;
}

std::optional<std::size_t> HostList::index_of(std::string_view name) const {
  const auto found = indexes_.find(lower_case(name));
  if (found == indexes_.end()) return std::nullopt;
  return found->second;
}

}  // namespace plait
