#include "benchmarks/common/subnets.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/network.hpp"
#include "base/site_defaults.hpp"
#include "base/text.hpp"

namespace plait::bench {
namespace {

std::vector<InterfaceAddress> parse_addresses(std::string_view text) {
  std::vector<InterfaceAddress> addresses;
  for (const std::string& word : split(text, " ")) {
    const std::vector<std::string> parts = split(word, "/");
    if (const auto ip = IpAddress::parse(parts.at(1)))
      addresses.push_back({parts[0], *ip, std::stoi(parts.at(2))});
  }
  return addresses;
}

// An address that both hosts have, such as a container bridge's, leads nowhere.
std::vector<InterfaceAddress> distinct_addresses(std::string_view own_text, std::string_view other_text) {
  std::vector<InterfaceAddress> own = parse_addresses(own_text);
  const std::vector<InterfaceAddress> other = parse_addresses(other_text);
  std::erase_if(own, [&](const InterfaceAddress& address) {
    return std::ranges::count(other, address.ip, &InterfaceAddress::ip) > 0;
  });
  return own;
}

bool has_tcp_rail(const Path& path, const std::string& name_start) {
  return std::ranges::any_of(path.rails, [&](const RailFinding& rail) {
    return rail.transport == "tcp" && rail.name.starts_with(name_start);
  });
}

}  // namespace

std::string own_addresses() try {
  Environment environment = current_environment();
  std::vector<std::string> notes;
  complete_settings(environment, notes);
  const Settings settings = Settings::read(environment, notes);
  std::vector<std::string> words;
  for (const InterfaceAddress& address : filter_interfaces(list_interfaces(), settings.tcp_interfaces))
    words.push_back(fmt::format("{}/{}/{}", address.name, address.ip.text(), address.prefix));
  return join(words, " ");
} catch (const Error&) {
  return "";  // Plait's TCP would have refused the same setting, so it is not in use
}

void add_silent_rails(Path& path, std::string_view near_addresses, std::string_view far_addresses) {
  if (!has_tcp_rail(path, "")) return;
  const std::vector<InterfaceAddress> targets = distinct_addresses(far_addresses, near_addresses);
  for (const InterfaceAddress& from : distinct_addresses(near_addresses, far_addresses)) {
    const auto to = std::ranges::find_if(targets, [&](const InterfaceAddress& target) {
      return from.ip.same_subnet(target.ip, std::max(from.prefix, target.prefix));
    });
    if (to == targets.end() || has_tcp_rail(path, from.name + ' ')) continue;
    path.rails.push_back({.transport = "tcp",
                          .name = fmt::format("{} {} -> {}", from.name, from.ip.text(), to->ip.text()),
                          .up = false,
                          .fault = "NO ANSWER: mend it, or set PLAIT_TCP_INTERFACES=^" + from.name});
  }
}

}  // namespace plait::bench
