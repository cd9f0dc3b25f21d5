#pragma once

#include <list>
#include <string>
#include <vector>

#include "engine/engine_core.hpp"
#include "runtime/card.hpp"
#include "runtime/transport_catalog.hpp"

namespace plait {

// Attaches the transports that the settings choose. The result is for this rank's card, and says why any
// could not start. It views `texts`.
std::vector<Card::TransportEntry> start_transports(EngineCore& engine, Domain& domain, bool may_span_hosts,
                                                   PeerWatch watch, std::list<std::string>& texts);

}  // namespace plait
