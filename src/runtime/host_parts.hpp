#pragma once

#include <cstdint>
#include <optional>

namespace plait {

enum class HostPart : std::uint8_t { hardware_thread, core, l1_cache, l2_cache, l3_cache, numa_domain };

// Names the part that this thread is bound within, if it is, by a number that holds throughout the host. It
// reads the host's topology, which takes milliseconds.
std::optional<int> first_cpu_of_own(HostPart part);

}  // namespace plait
