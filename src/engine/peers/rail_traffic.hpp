#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace plait {

class PeerLink;
struct RailState;

// What some rails have carried and suffered.
struct RailTraffic {
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t failovers = 0;
  std::uint64_t rails_up = 0;
};

// The transport and this end's device, such as "tcp eth0", or "shm" alone.
std::string device_of(const RailState& rail);

using TrafficByDevice = std::map<std::string, RailTraffic, std::less<>>;

void add_traffic(const PeerLink& link, TrafficByDevice& traffic);

}  // namespace plait
