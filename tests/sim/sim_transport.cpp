#include "tests/sim/sim_transport.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace plait::sim {

constexpr double pause_after_fault = 0.05;

// Mapped, so that pages which no rank touches cost nothing.
struct SimTransport::Memory {
  Memory(std::size_t& total, std::size_t size)
      : live_bytes(total),
        bytes(static_cast<std::byte*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
              size) {
    if (bytes.data() == MAP_FAILED) fail_with_errno("map a simulated region");
    live_bytes += size;
  }
  ~Memory() {
    live_bytes -= bytes.size();
    munmap(bytes.data(), bytes.size());
  }

  struct View final : SharedRegion {
    explicit View(std::shared_ptr<Memory> shared) : memory(std::move(shared)) {}
    std::span<std::byte> bytes() const override { return memory->bytes; }
    std::shared_ptr<Memory> memory;
  };

  std::size_t& live_bytes;
  std::span<std::byte> bytes;
};

void SimTransport::deliver(std::function<void()> action) {
  inbox_.push_back(std::move(action));
  rank.wake_at(fabric.now);
}

bool SimTransport::poll() {
  const RunningAs simulator(RunningAs::nobody);
  if (inbox_.empty() || (fault && fabric.now < next_attempt_)) return false;
  if (fault) {
    next_attempt_ = fabric.now + pause_after_fault;
    fault();
  }
  for (const auto& action : std::exchange(inbox_, {})) action();
  return true;
}

bool SimTransport::arm(Wakeups& wakeups) {
  if (fault && !inbox_.empty()) wakeups.wake_after(from_seconds(pause_after_fault + 1e-6));
  return fault || inbox_.empty();
}

SimTransport& SimTransport::counterpart(int peer) const {
  const auto place =
      std::find(rank.transports.begin(), rank.transports.end(), this) - rank.transports.begin();
  return *fabric.ranks[first_rank + peer]->transports[place];
}

SimRail& SimTransport::add_rail(int peer, int link) {
  const LinkModel& model = link == memory_link ? fabric.scenario.memory : fabric.scenario.network[link];
  return rails_
      .emplace(std::piecewise_construct, std::forward_as_tuple(peer),
               std::forward_as_tuple(*this, peer, link, model))
      ->second;
}

void SimTransport::connect(int peer) {
  const RunningAs simulator(RunningAs::nobody);
  const auto is_cut = [&](int link) {
    return link != memory_link &&
           (fabric.port(first_rank + peer, link).is_cut || fabric.port(rank.number, link).is_cut);
  };
  if (fabric.ranks[first_rank + peer]->is_dead || std::all_of(links_.begin(), links_.end(), is_cut)) {
    deliver([this, peer] { host()->unreachable(peer, "every link is cut"); });
  }
  if (rails_.contains(peer)) return;
  for (const int link : links_)
    SimRail::join(add_rail(peer, link), counterpart(peer).add_rail(host_.rank(), link));
}

void SimTransport::for_each_rail(int link, const std::function<void(SimRail&)>& action) {
  for (auto& [peer, rail] : rails_) {
    if (rail.link() == link) action(rail);
  }
}

std::unique_ptr<SharedRegion> SimTransport::create(std::uint64_t key, std::size_t size,
                                                   std::span<const int> peers) {
  const RunningAs simulator(RunningAs::nobody);
  const auto memory = std::make_shared<Memory>(fabric.shared_bytes, size);
  for (const int peer : peers) {
    SimTransport& other = counterpart(peer);
    const double arrival = rank.spend(0) + fabric.scenario.memory.latency + fabric.jitter(1e-5);
    fabric.at(arrival, [&other, memory, name = std::pair(host_.rank(), key)] {
      other.deliver([&other, memory, name] { other.offers_[name] = memory; });
    });
  }
  return std::make_unique<Memory::View>(memory);
}

std::unique_ptr<SharedRegion> SimTransport::attach(int owner, std::uint64_t key) {
  const RunningAs simulator(RunningAs::nobody);
  auto offer = offers_.extract({owner, key});
  return offer ? std::make_unique<Memory::View>(std::move(offer.mapped())) : nullptr;
}

void SimTransport::wake(int peer) {
  const RunningAs simulator(RunningAs::nobody);
  const double latency = fabric.scenario.memory.latency;
  fabric.ranks[first_rank + peer]->wake_at(rank.spend(0) + latency + fabric.jitter(20 * latency));
}

}  // namespace plait::sim
