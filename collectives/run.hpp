#pragma once

#include "collectives/task.hpp"

namespace plait::coll {

// One run of one collective on one rank, in any form: begin it, wait until it is over, and end it. From then
// on it owns nothing, whatever went wrong, and `call.failure` is its outcome.
class Run {
 public:
  Run(Collectives& collectives, Engine& engine, BlockCache& memory, Comm& comm, Form form, int tag)
      : call(collectives, engine, memory, comm, form, tag) {}

  // `function` makes the task.
  template <class Function>
  [[gnu::always_inline]] void begin(const Function& function) noexcept {
    try {
      task_ = function(call);
    } catch (...) {
      call.abort(Fault::of_current_exception());
    }
  }

  bool is_over() { return call.is_aborted ? transfers_have_ended() : task_.done(); }
  // For one that is not over. The waiter must be ready when it is.
  void notify(Waiter& waiter);
  void end() noexcept;

  // For the thread of a blocking call: waits, ends the run, and throws its failure.
  template <class Driver>
  [[gnu::always_inline]] void complete(Driver& driver) {
    driver.wait_until([this] { return task_.done() || call.failure || !call.parked.empty(); });
    if (task_.done() && !call.failure && call.in_transit.empty()) [[likely]]
      return;
    const auto is_turn = [this] { return is_over() || must_stop() || has_parked_work(); };
    while (!take_turn()) driver.wait_until(is_turn);
  }

  Call call;

 private:
  bool must_stop() const { return call.failure && call.on_failure == OnFailure::stop; }
  bool has_parked_work() const { return !call.parked.empty() && !call.is_aborted; }
  bool take_turn();
  bool transfers_have_ended() { return !call.is_in_program && !call.has_open_transfers(); }

  Task task_;
};

}  // namespace plait::coll
