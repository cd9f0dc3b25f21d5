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

// A call keeps no list of its transfers, since it needs one only here.
bool Run::transfers_have_ended() {
  if (call.is_in_program) return false;
  for (const Pool<Request>& requests = call.engine.requests(); next_request_ < requests.size();
       ++next_request_) {
    const Request& request = *requests.find(next_request_);
    if (!request.done() && call.owns(request)) return false;
  }
  return true;
}

}  // namespace plait::coll
