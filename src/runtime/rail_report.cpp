#include "runtime/rail_report.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "runtime/process_job.hpp"

namespace plait {
namespace {

std::vector<const Peer*> known_peers(const Engine& engine) {
  std::vector<const Peer*> peers;
  for (int rank = 0; rank < engine.peers().size(); ++rank) {
    if (const Peer* peer = engine.peers().find(rank)) peers.push_back(peer);
  }
  return peers;
}

struct DeviceUse {
  std::set<int> peers;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

std::string transports_of(const CardBook& cards, int rank) {
  const Card card = cards.card_of(rank);
  std::vector<std::string> parts;
  parts.reserve(card.transports.size());
  for (const Card::TransportEntry& entry : card.transports) {
    if (entry.name.starts_with(host_memory_entry)) continue;
    parts.push_back(entry.address.empty() ? fmt::format("not {} ({})", entry.name, entry.failure)
                                          : std::string(entry.name));
  }
  return fmt::format("rank {} on {} has {}", rank, card.host_name,
                     parts.empty() ? "no transport" : join(parts, ", "));
}

}  // namespace

std::string describe_job(const Engine& engine, int hosts) {
  std::vector<std::string> names;
  for (const auto& attachment : engine.attachments()) names.push_back(attachment->carrier.name);
  return fmt::format("Plait {}; ranks: {}; hosts: {}; transports: {}", PLAIT_VERSION, engine.job().size(),
                     hosts, join(names, ", "));
}

std::vector<std::string> describe_rails(const Engine& engine, bool each_rail) {
  std::vector<std::string> lines;
  std::map<std::string, DeviceUse> devices;
  for (const Peer* peer : known_peers(engine)) {
    for (const RailState& state : peer->rails()) {
      const RailTraits& traits = state.rail.traits();
      if (each_rail) {
        lines.push_back(fmt::format("rail {} {} to {}: sent {} bytes, received {} bytes, failed {} times",
                                    state.carrier.name, traits.name, engine.peers().title_of(peer->id()),
                                    state.bytes_sent, state.bytes_received, state.failures));
        continue;
      }
      DeviceUse& use = devices[fmt::format("{} {}", state.carrier.name, traits.device)];
      use.peers.insert(peer->id());
      use.sent += state.bytes_sent;
      use.received += state.bytes_received;
    }
  }
  for (const auto& [device, use] : devices) {
    lines.push_back(fmt::format("rail {}: sent {} bytes, received {} bytes, peers: {}", device, use.sent,
                                use.received, use.peers.size()));
  }
  return lines;
}

std::vector<std::pair<std::string, std::string>> rails_as_info(const Engine& engine) {
  std::vector<std::pair<std::string, std::string>> info;
  for (const Peer* peer : known_peers(engine)) {
    std::vector<std::string> rails;
    for (const RailState& state : peer->rails()) {
      const RailTraits& traits = state.rail.traits();
      rails.push_back(fmt::format("{}|{}|{}|{}|{}|{:.0f}", state.carrier.name, traits.name,
                                  state.up ? "up" : "down", traits.latency.count(), state.bytes_sent,
                                  state.path.rate.best_known()));
    }
    if (!rails.empty()) info.emplace_back(fmt::format("plait_rails_{}", peer->id()), join(rails, ";"));
    if (peer->is_lost())
      info.emplace_back(fmt::format("plait_unreachable_{}", peer->id()), peer->loss().message());
  }
  return info;
}

std::string advice_on_reaching(const CardBook& cards, int peer) {
  return fmt::format(
      "\n  {}; {}\n  Check the network and firewall between the hosts, and PLAIT_TRANSPORTS, "
      "PLAIT_TCP_INTERFACES and PLAIT_TCP_PORTS. `mpirun plait-bench check` tests every pair of hosts.",
      transports_of(cards, cards.rank()), transports_of(cards, peer));
}

}  // namespace plait
