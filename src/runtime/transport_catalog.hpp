// Which transports there are, which of them a job uses, and how each is made.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "plait/transport.hpp"

namespace plait {

struct TransportListing {
  std::string name;
  std::string description;
  std::string origin;  // "built in", the plug-in's file, or empty if it is not installed
};

// Loads nothing.
std::vector<TransportListing> list_transports(const Settings& settings);

// The names to start, best first. Throws if PLAIT_TRANSPORTS makes no sense. RDMA is chosen by default only
// for a job that may span hosts, and on a host with a device.
std::vector<std::string> choose_transports(const Settings& settings, bool may_span_hosts);

// Who notices that a process on this host has ended.
enum class PeerWatch : std::uint8_t { by_launcher, by_transport };

// Throws, with the cause, if the transport cannot start.
std::unique_ptr<Transport> create_transport(const std::string& name, TransportHost& host,
                                            const Settings& settings, PeerWatch watch);

}  // namespace plait
