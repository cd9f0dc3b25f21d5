#include "tests/sim/simulation.hpp"

#include <algorithm>

#include "tests/sim/sim_transport.hpp"

namespace plait::sim {
namespace {

void for_each_rail(Fabric& fabric, int host, int link, const std::function<void(SimRail&)>& action) {
  for (const auto& rank : fabric.ranks) {
    if (fabric.scenario.hosts[rank->number] != host) continue;
    for (SimTransport* transport : rank->transports) transport->for_each_rail(link, action);
  }
}

}  // namespace

Scenario Scenario::blocked(int ranks, int per_host) {
  Scenario scenario;
  for (int rank = 0; rank < ranks; ++rank) scenario.hosts.push_back(rank / per_host);
  return scenario;
}

Simulation::Simulation(Scenario scenario) : fabric_(std::make_unique<Fabric>(std::move(scenario))) {}
Simulation::~Simulation() = default;

int Simulation::size() const { return int(fabric_->ranks.size()); }
Engine& Simulation::engine(int rank) { return fabric_->ranks[rank]->engine; }

bool Simulation::run_until(const std::function<bool()>& done) {
  for (const auto& rank : fabric_->ranks) rank->wake_at(fabric_->now);
  while (!done()) {
    if (!fabric_->step()) return false;
  }
  return true;
}

void Simulation::settle() {
  run_until([] { return false; });
  for (const auto& rank : fabric_->ranks) fabric_->check_credit(rank->number, true);
  for (const auto& rank : fabric_->ranks) fabric_->now = std::max(fabric_->now, rank->clock);
  for (const auto& rank : fabric_->ranks) rank->clock = fabric_->now;
}

double Simulation::now() const { return fabric_->now; }
double Simulation::clock_of(int rank) const { return std::max(fabric_->ranks[rank]->clock, fabric_->now); }
void Simulation::at(double time, std::function<void()> action) { fabric_->at(time, std::move(action)); }

void Simulation::wake(int rank) { fabric_->ranks[rank]->wake_at(fabric_->now); }

void Simulation::cut(int host, int link, double notice) {
  fabric_->ports[host][link].is_cut = true;
  for_each_rail(*fabric_, host, link, [&](SimRail& rail) { rail.break_connection(notice); });
}

void Simulation::restore(int host, int link) {
  fabric_->ports[host][link].is_cut = false;
  for_each_rail(*fabric_, host, link, [](SimRail& rail) { rail.reconnect(); });
}

void Simulation::stall(int host, int link, double seconds) {
  Port& port = fabric_->ports[host][link];
  port.receiving_until = std::max(port.receiving_until, fabric_->now + seconds);
}

void Simulation::set_speed(int host, int link, double bytes_per_second) {
  fabric_->ports[host][link].bytes_per_second = bytes_per_second;
}

void Simulation::limit_packets(int host, int link, std::size_t bytes) {
  fabric_->ports[host][link].largest_packet = bytes;
}

void Simulation::starve(int rank, bool starves) {
  for (SimTransport* transport : fabric_->ranks[rank]->transports) {
    transport->fault = [] { throw Shortage(ErrorClass::other, "no descriptor is left"); };
    if (!starves) transport->fault = nullptr;
  }
  wake(rank);
}

void Simulation::break_transport(int rank, int place) {
  fabric_->ranks[rank]->transports[place]->fault = [] { throw std::logic_error("its queue is corrupt"); };
}

void Simulation::kill(int rank, long steps) {
  fabric_->ranks[rank]->steps_to_live = steps;
  if (steps == 0) fabric_->ranks[rank]->die("was killed");
}

bool Simulation::is_dead(int rank) const { return fabric_->ranks[rank]->is_dead; }

void Simulation::join_jobs() {
  for (const auto& rank : fabric_->ranks) {
    const auto book = std::make_shared<SimBook>(SimBook::of_all(*fabric_, rank->number));
    Domain& domain = rank->engine.peers().join(book);
    rank->attach_transports(domain, *book);
    rank->engine.open(domain);
  }
}

std::uint64_t Simulation::network_bytes() const { return fabric_->network_bytes; }
std::uint64_t Simulation::bytes_sent(int host, int link) const {
  return fabric_->ports[host][link].bytes_sent;
}
std::size_t Simulation::shared_bytes() const { return fabric_->shared_bytes; }
const std::vector<std::string>& Simulation::warnings() const { return fabric_->warnings; }

}  // namespace plait::sim
