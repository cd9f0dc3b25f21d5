#include "collectives/run.hpp"

#include "collectives/team.hpp"

namespace plait::coll {

void Run::notify(Waiter& waiter) {
  if (call.is_aborted) return call.engine.watch(waiter);
  call.observer = &waiter;
  task_.notify(waiter);
}

void Run::end() noexcept {
  task_ = {};
  call.memory.give_back(call.in_transit);
  if (call.is_aborted && call.may_share_memory && call.tag != any_tag) skip_shared_steps(call);
}

// True if the run has ended.
bool Run::take_turn() {
  while (has_parked_work()) static_cast<Task::promise_type&>(call.parked.pop_front()).proceed();
  if (must_stop()) {
    call.abort(call.failure);
  } else if (is_over()) {
    end();
  } else {
    return false;
  }
  if (call.failure) throw Error(call.failure.error_class(), std::string(call.failure.message()));
  return true;
}

}  // namespace plait::coll
