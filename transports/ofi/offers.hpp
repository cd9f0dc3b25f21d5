// Which of libfabric's offers become rails. Providers list a port several times, and under several names.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "transports/fabric/hardware.hpp"

namespace plait::fabric {

struct Offer {
  std::string provider;
  std::string port;
};

// The kernel's name. `verbs` and `efa` add the kind of endpoint to it.
inline std::string device_of_domain(std::string_view provider, std::string_view domain) {
  const std::string_view suffix = provider.starts_with("verbs") ? "-xrc" : provider == "efa" ? "-rdm" : "";
  if (domain.ends_with(suffix)) domain.remove_suffix(suffix.size());
  return std::string(domain);
}

// On a host with several cards, `psm2` and `psm3` begin with an entry that lets the library pick one.
inline bool stands_for_any_card(std::span<const Offer> offers, std::size_t index) {
  const Offer& offer = offers[index];
  const auto is_other_card = [&](const Offer& other) {
    return other.provider == offer.provider && other.port != offer.port;
  };
  const bool is_default = offer.provider == "psm2" ? index == 0 || offer.port.find(';') != std::string::npos
                                                   : offer.port.starts_with("autoselect");
  return is_default && std::ranges::any_of(offers, is_other_card);
}

// The index of the first provider's first offer for each port. Loopback counts only if there is nothing else,
// and a whole device only if none of its ports is known.
inline std::vector<std::size_t> one_offer_per_port(std::span<const Offer> offers) {
  std::vector<std::size_t> best;
  std::set<std::string> names;
  for (std::size_t index = 0; index < offers.size(); ++index) {
    if (offers[index].provider != offers.front().provider || stands_for_any_card(offers, index)) continue;
    if (names.insert(offers[index].port).second) best.push_back(index);
  }
  std::erase_if(best, [&](std::size_t index) {
    const std::string& name = offers[index].port;
    const auto is_its_port = [&](const std::string& other) { return other.starts_with(name + ':'); };
    return name == "lo" ? names.size() > 1 : is_rdma_device(name) && std::ranges::any_of(names, is_its_port);
  });
  return best;
}

}  // namespace plait::fabric
