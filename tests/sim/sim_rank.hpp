#pragma once

#include "tests/sim/fabric.hpp"

namespace plait::sim {

class SimTransport;

// A simulated process: an engine, its surroundings and its own clock.
class SimRank final : public Job, private Wakeups {
 public:
  SimRank(Fabric& fabric, int rank);

  // Makes the rank progress at `time`, or when it is next free.
  void wake_at(double time);
  // The rank's clock, after `seconds` more work.
  double spend(double seconds) { return clock = std::max(clock, fabric_.now) + seconds; }

  int rank() const override { return rank_; }
  int size() const override { return int(fabric_.scenario.hosts.size()); }
  const Settings& settings() const override { return fabric_.scenario.settings; }
  std::string_view setting(std::string_view) const override { return {}; }
  int host_of(int rank) const override { return fabric_.scenario.hosts[rank]; }
  std::string_view host_name(int rank) const override { return fabric_.host_names[host_of(rank)]; }
  int package_of(int rank) const override { return fabric_.packages[rank]; }
  bool is_crowded(int) const override { return fabric_.scenario.crowded; }
  bool shares_memory(int) const override { return fabric_.scenario.shared_memory; }
  std::string_view address_of(int, std::string_view transport) const override { return transport; }
  const Secret& secret() const override { return fabric_.secret; }
  Instant now() const override { return Instant(from_seconds(std::max(clock, fabric_.now))); }
  void charge_for_memory_work(std::size_t bytes) override {
    spend(double(bytes) / fabric_.scenario.memory.bytes_per_second);
  }
  void warn(std::string_view message) override;
  void peer_lost(int, std::string_view message) override { warn(message); }
  bool sleepers_fence_for_all() const override { return true; }
  int bulk_threads() const override { return 0; }
  std::thread start_thread(std::function<void()>) override { fail("the simulator has one thread"); }
  bool on_program_thread() const override { return true; }
  void call_program(FunctionRef<void> code) override { code(); }

  double clock = 0;

 private:
  void watch(int, short) override {}
  void wake_after(std::chrono::nanoseconds delay) override { wake_at(spend(0) + to_seconds(delay)); }
  void run();

  Fabric& fabric_;
  int rank_;
  double next_run_ = -1;  // the one scheduled last

 public:
  std::vector<SimTransport*> transports;  // the engine owns them
  Engine engine{*this};
};

}  // namespace plait::sim
