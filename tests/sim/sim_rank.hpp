#pragma once

#include <deque>

#include "engine/death_watch.hpp"
#include "tests/sim/sim_book.hpp"

namespace plait::sim {

class SimTransport;

// A simulated process: an engine, its surroundings and its own clock.
class SimRank final : public Job, private Wakeups, FailureDetector {
 public:
  SimRank(Fabric& fabric, int rank);

  // Makes the rank progress at `time`, or when it is next free.
  void wake_at(double time);
  // The rank's clock, after `seconds` more work.
  double spend(double seconds) { return clock = std::max(clock, fabric_.now) + seconds; }

  // Makes a transport for each kind of link, among the ranks of this book.
  void attach_transports(Domain& domain, const SimBook& book);

  // Counts a step towards `steps_to_live`. False if the rank is dead, so that the step has no effect.
  bool take_step();
  void die(std::string_view how);

  int rank() const override { return own_book.rank(); }
  int size() const override { return own_book.size(); }
  const AddressBook& address_book() const override { return own_book; }
  const Settings& settings() const override { return fabric_.scenario.settings; }
  std::string_view setting(std::string_view) const override { return {}; }
  std::span<std::byte> host_memory() const override;
  Instant now() const override { return Instant(from_seconds(std::max(clock, fabric_.now))); }
  void charge_for_memory_work(std::size_t bytes) override {
    spend(double(bytes) / fabric_.scenario.memory.bytes_per_second);
  }
  bool note_direct_buffer(std::span<const std::byte>) noexcept override { return has_huge_pages; }
  void warn(std::string_view message) override;
  void peer_lost(int, const Fault& loss) override { warn(loss.message()); }
  void cut_off(const Fault& cause) override { warn(cause.message()); }
  int bulk_threads() const override { return 0; }
  std::thread start_thread(std::function<void()>) override { fail("the simulator has one thread"); }
  bool on_program_thread() const override { return true; }
  void call_program(FunctionRef<void> code) override { code(); }

  const int number;  // among all ranks of the simulation
  const SimBook own_book;
  double clock = 0;
  bool has_huge_pages = false;
  long steps_to_live = -1;
  bool is_dead = false;

 private:
  void watch(int, short) override {}
  void wake_after(std::chrono::nanoseconds delay) override { wake_at(spend(0) + to_seconds(delay)); }
  void run();
  int descriptor() const override { return -1; }
  std::optional<Death> next_death() override;
  void end_this_process(std::string_view why) noexcept override;

  Fabric& fabric_;
  double next_run_ = -1;  // the one scheduled last
  std::deque<Death> news_;

 public:
  std::vector<SimTransport*> transports;  // the engine owns them
  Engine engine{*this};
  std::optional<DeathWatch> deaths;
};

}  // namespace plait::sim
