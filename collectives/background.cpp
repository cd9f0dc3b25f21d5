#include "collectives/background.hpp"

#include "collectives/collectives.hpp"

namespace plait::coll {

void Background::attach(Request& request) noexcept {
  request_ = &request;
  number_ = collectives_.count_call(*comm_, form_);
}

[[gnu::flatten]] void Background::launch() noexcept {
  Engine& engine = collectives_.engine_;
  Run& run = run_.emplace(collectives_, engine, collectives_.memory_, *comm_, form_,
                          collectives_.take_tag(*comm_, form_, number_, runs_));
  if (form_ == Form::persistent) {
    run.call.number = runs_++;
    run.call.own_sequence = &sequence_;
  } else {
    run.call.number = number_;
    run.call.turn = &turn_;
  }
  run.call.abort_if_revoked();
  if (!run.call.is_aborted) run.begin([this](Call& call) { return begin(call); });
  if (run.is_over()) return complete(run);
  if (!run.call.needs_program_thread) engine.begin_background_work();
  run.notify(*this);
}

void Background::retain(const Layout& layout) {
  if (!layout_) {
    layout_ = plait::retain(layout);
  } else if (&layout != (more_layouts_.empty() ? layout_ : more_layouts_.back()).get()) {
    more_layouts_.push_back(plait::retain(layout));
  }
}

void Background::resume() {
  if (!run_->call.needs_program_thread) collectives_.engine_.end_background_work();
  complete(*run_);
}

// This object goes with its request, if that was released.
void Background::complete(Run& run) {
  run.end();
  turn_.pass_on(collectives_.engine_);
  request_->status = {.error = run.call.failure.error_class()};
  if (run.call.failure) [[unlikely]]
    collectives_.engine_.note_failure();
  collectives_.engine_.complete(*request_);
}

}  // namespace plait::coll
