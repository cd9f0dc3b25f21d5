// line_trip: prints the nanoseconds that a cache line takes from one core to another, for the first two cores
// that this process may use. With one core it prints 0.

#include <fmt/core.h>
#include <sched.h>

#include <atomic>
#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "benchmarks/common/median.hpp"

namespace plait::bench {
namespace {

using namespace std::chrono_literals;

constexpr int round_trips_per_batch = 100;
constexpr Duration measuring_time = 10ms;

enum class Turn { first, second, nobody };
alignas(128) std::atomic<Turn> turn = Turn::first;

std::vector<int> allowed_cores() {
  cpu_set_t allowed;
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "read the allowed cores");
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

void move_to(int core) {
  cpu_set_t one{};
  CPU_SET(core, &one);
  checked(sched_setaffinity(0, sizeof one, &one), "bind to a core");
}

// Neither loop pauses: a pause can take as long as a near trip.
void answer() {
  for (Turn seen{}; (seen = turn.load(std::memory_order_relaxed)) != Turn::nobody;) {
    if (seen == Turn::second) turn.store(Turn::first, std::memory_order_relaxed);
  }
}

void round_trip() {
  turn.store(Turn::second, std::memory_order_relaxed);
  while (turn.load(std::memory_order_relaxed) != Turn::first) continue;
}

double trip_nanoseconds(int first_core, int second_core) {
  move_to(second_core);
  std::thread answerer(answer);  // inherits that core
  move_to(first_core);
  round_trip();
  std::vector<double> trips;
  for (const Instant end = Clock::now() + measuring_time; trips.empty() || Clock::now() < end;) {
    const Instant start = Clock::now();
    for (int i = 0; i < round_trips_per_batch; ++i) round_trip();
    trips.push_back(to_seconds(Clock::now() - start) * 1e9 / (2 * round_trips_per_batch));
  }
  turn = Turn::nobody;
  answerer.join();
  return median(trips);
}

}  // namespace
}  // namespace plait::bench

int main() {
  try {
    const std::vector<int> cores = plait::bench::allowed_cores();
    fmt::print("{:.0f}\n", cores.size() < 2 ? 0 : plait::bench::trip_nanoseconds(cores[0], cores[1]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "compare: %s\n", error.what());
    return 1;
  }
}
