// Feeds an engine with open sends and receives a series of frames, each after one byte that gives its length.
// The engine must take each or give the peer up, keep its invariants, and touch only its own buffers.
// Links: plait_sim
#include <cstdint>
#include <vector>

#include "tests/sim/simulation.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace plait;
  if (size == 0) return 0;
  std::vector<std::byte> large(70'000);
  std::vector<std::byte> small(24);
  sim::Simulation simulation(sim::Scenario::blocked(2, 1 + data[0] % 2));
  Engine& engine = simulation.engine(0);
  engine.send(1, {0, 0, 0}, Buffer::dense(large.data(), large.size()));
  for (int tag = 0; tag < 3; ++tag) engine.receive(1, {0, 1, tag}, Buffer::dense(small.data(), small.size()));
  simulation.settle();

  const RailState& state = engine.peers().find(1)->rails().front();
  TransportHost& host = *engine.attachments()[state.carrier.preference];
  for (auto input = std::as_bytes(std::span(data, size)).subspan(1); !input.empty();) {
    const std::size_t length = std::min(std::to_integer<std::size_t>(input[0]), input.size() - 1);
    const std::vector<std::byte> frame(input.begin() + 1, input.begin() + 1 + std::ptrdiff_t(length));
    input = input.subspan(1 + length);
    host.frame_arrived(state.rail, frame);
    engine.progress();
    engine.check_invariants();
  }
  return 0;
}
