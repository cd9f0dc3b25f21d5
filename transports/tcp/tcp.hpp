#pragma once

#include <memory>
#include <optional>

#include "base/clock.hpp"
#include "base/settings.hpp"
#include "plait/transport.hpp"

namespace plait {

// Opens the listening socket, and nothing more until a peer is talked to. Throws if the settings allow no
// port.
std::unique_ptr<Transport> make_tcp_transport(TransportHost& host, const Settings& settings);

namespace tcp {

// When connections close. Only tests choose others.
struct Limits {
  Duration idle_time = std::chrono::seconds(30);
  Duration unused_time = std::chrono::seconds(5);  // for a rail that has never carried anything
  std::optional<int> descriptors;                  // by default, a share of `ulimit -n`
};

std::unique_ptr<Transport> make_transport(TransportHost& host, const Settings& settings,
                                          const Limits& limits);

}  // namespace tcp
}  // namespace plait
