#include "runtime/transport_start.hpp"

namespace plait {

std::vector<Card::TransportEntry> start_transports(EngineCore& engine, Domain& domain, bool may_span_hosts,
                                                   PeerWatch watch, std::list<std::string>& texts) {
  const Settings& settings = engine.job().settings();
  std::vector<Card::TransportEntry> entries;
  for (const std::string& name : choose_transports(settings, may_span_hosts)) {
    Card::TransportEntry& entry =
        entries.emplace_back(Card::TransportEntry{.name = texts.emplace_back(name)});
    try {
      const auto create = [&](TransportHost& host) { return create_transport(name, host, settings, watch); };
      entry.address = texts.emplace_back(engine.attach(domain, name, create).address());
    } catch (const std::exception& error) {
      entry.failure = texts.emplace_back(error.what());
    }
  }
  return entries;
}

}  // namespace plait
