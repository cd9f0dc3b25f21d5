#include "engine/peers/rail_traffic.hpp"

#include "engine/link/peer_link.hpp"

namespace plait {

std::string device_of(const RailState& rail) {
  const RailTraits& traits = rail.rail.traits();
  if (traits.device.empty() || !traits.can_fail) return rail.carrier.name;
  return rail.carrier.name + ' ' + traits.device;
}

void add_traffic(const PeerLink& link, TrafficByDevice& traffic) {
  for (const RailState& rail : link.rails()) {
    RailTraffic& total = traffic[device_of(rail)];
    total.bytes_sent += rail.bytes_sent;
    total.bytes_received += rail.bytes_received;
    total.failovers += rail.failures;
    total.rails_up += rail.up;
  }
}

}  // namespace plait
