#include "tests/sim/sim_rank.hpp"

#include "tests/sim/sim_transport.hpp"

namespace plait::sim {

SimRank::SimRank(Fabric& fabric, int rank)
    : number(rank), own_book(SimBook::of_job(fabric, rank)), fabric_(fabric) {
  attach_transports(engine.peers().own_domain(), own_book);
  if (fabric.scenario.survives_deaths) deaths.emplace(engine, static_cast<FailureDetector&>(*this));
}

bool SimRank::take_step() {
  if (steps_to_live-- == 0) die("was killed");
  return !is_dead;
}

// The news may overtake what the rank has sent over a network, but not what it has put into memory.
void SimRank::die(std::string_view how) {
  const RunningAs simulator(RunningAs::nobody);
  if (std::exchange(is_dead, true)) return;
  for (SimTransport* transport : transports) {
    for (int link = 0; link < std::ssize(fabric_.scenario.network); ++link)
      transport->for_each_rail(link, [](SimRail& rail) { rail.break_connection(200e-6); });
  }
  const Death death{fabric_.names[number], fmt::format("rank {} {}", number, how)};
  for (const auto& other : fabric_.ranks) {
    fabric_.at(spend(0) + 10e-6 + fabric_.jitter(300e-6), [this, death, &hearer = *other] {
      hearer.news_.push_back(death);
      hearer.wake_at(fabric_.now);
      hearer.wake_at(hearer.spend(0) + 1.1 * to_seconds(DeathWatch::pause_between_looks));
    });
  }
}

std::optional<Death> SimRank::next_death() {
  if (news_.empty()) return std::nullopt;
  Death death = std::move(news_.front());
  news_.pop_front();
  return death;
}

void SimRank::end_this_process(std::string_view why) noexcept {
  warn(why);
  die("has ended itself");
}

void SimRank::attach_transports(Domain& domain, const SimBook& book) {
  std::map<int, std::vector<int>> links_by_transport;
  if (fabric_.scenario.shared_memory) links_by_transport[-1] = {memory_link};
  for (int link = 0; link < int(fabric_.scenario.network.size()); ++link) {
    links_by_transport[fabric_.scenario.network[link].transport].push_back(link);
  }
  for (const auto& entry : links_by_transport) {
    const std::string name = entry.first < 0 ? "memory" : fmt::format("net{}", entry.first);
    engine.attach(domain, name, [&](TransportHost& host) {
      auto transport = std::make_unique<SimTransport>(fabric_, *this, host, entry.second, book.first());
      transports.push_back(transport.get());
      return transport;
    });
  }
}

std::span<std::byte> SimRank::host_memory() const {
  const auto& table = fabric_.host_tables[fabric_.scenario.hosts[number]];
  return table ? std::span<std::byte>(table->bytes) : std::span<std::byte>();
}

void SimRank::wake_at(double time) {
  const RunningAs simulator(RunningAs::nobody);
  time = std::max({time, clock, fabric_.now});
  if (time == next_run_) return;
  next_run_ = time;
  fabric_.at(time, [this, time] {
    if (time == next_run_) next_run_ = -1;
    if (clock > fabric_.now) return wake_at(clock);
    run();
  });
}

void SimRank::warn(std::string_view message) {
  const RunningAs simulator(RunningAs::nobody);
  fabric_.warnings.emplace_back(message);
}

void SimRank::run() {
  if (!take_step()) return;
  const RunningAs running(number);
  do {
    for (bool moved = true; moved && !is_dead;) {
      moved = engine.progress();
      fabric_.check_invariants(number);
    }
  } while (!is_dead && !engine.arm(*this));
}

}  // namespace plait::sim
