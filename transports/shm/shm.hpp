#pragma once

#include <memory>

#include "base/settings.hpp"
#include "plait/transport.hpp"

namespace plait {

// Rings and regions in anonymous shared memory, between the ranks of one host.
std::unique_ptr<Transport> make_shm_transport(TransportHost& host, const Settings& settings);
// The same for ranks whose end no launcher would report. A rail goes down within a second or two of its peer.
std::unique_ptr<Transport> make_watchful_shm_transport(TransportHost& host, const Settings& settings);

}  // namespace plait
