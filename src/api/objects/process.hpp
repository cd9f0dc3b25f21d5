#pragma once

#include <atomic>
#include <cstdint>

namespace plait {
class Driver;
class Engine;
}  // namespace plait

namespace plait::api {

struct World;

// Of the world model.
enum class Phase : std::uint8_t { before_init, running, finalized };

// The one rank that this process is. The pointers are set while it has a World, but `driver` only while the
// world model or a session is open.
struct Process {
  Driver* driver = nullptr;
  Engine* engine = nullptr;
  World* world = nullptr;
  bool is_observed = false;  // calls go past call_began
  bool is_timing = false;    // and past call_ended
  std::atomic<Phase> phase = Phase::before_init;
};

[[gnu::visibility("hidden")]] extern constinit Process process;

// While process.is_observed: the call that is running moves these bytes, which its count does not tell.
[[gnu::cold]] void observe_bytes(std::size_t bytes);

[[noreturn, gnu::cold]] void refuse_outside_init_and_finalize();

}  // namespace plait::api
