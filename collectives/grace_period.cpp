#include "collectives/grace_period.hpp"

#include "collectives/members.hpp"

namespace plait::coll {

void GracePeriod::note_use(const Comm& comm) noexcept {
  if (engine_.failures().failed_peers().empty() || examined_.contains(comm.context())) return;
  try {
    examine(comm);
  } catch (const std::bad_alloc&) {
    engine_.failures().tell_again();
  }
}

void GracePeriod::retire(Context comm) noexcept {
  examined_.erase(comm);
  sentences_.erase(comm);
}

// One without a context is still being made.
void GracePeriod::examine(const Comm& comm) {
  const FailurePath& failures = engine_.failures();
  if (!failures.survives_deaths() || comm.context() == 0) return;
  const Members members(comm);
  if (const int dead = members.latest_death(failures); dead != no_rank) {
    sentences_.try_emplace(
        comm.context(), Sentence{engine_.job().now() + length, *failures.failure_of(members.peer_at(dead))});
    engine_.watch(*this);
  }
  examined_.insert(comm.context());
}

void GracePeriod::peers_failed() noexcept {
  try {
    communicators_.for_each([this](const Comm& comm) { examine(comm); });
  } catch (const std::bad_alloc&) {
    engine_.failures().tell_again();
  }
}

Instant GracePeriod::next_deadline() const {
  Instant next = Instant::max();
  for (const auto& [comm, sentence] : sentences_) next = std::min(next, sentence.deadline);
  return next;
}

void GracePeriod::before_sleep(Wakeups& wakeups) {
  if (!sentences_.empty()) wakeups.wake_after(next_deadline() - engine_.job().now());
}

void GracePeriod::resume() {
  unless_out_of_memory([this] {
    std::erase_if(sentences_, [this](const auto& entry) {
      const auto& [comm, sentence] = entry;
      if (sentence.deadline > engine_.job().now()) return false;
      const Context context = comm + Context(Traffic::collective);
      static_cast<Engine&>(engine_).close_contexts(context, context, sentence.death, SmallSends::may_succeed);
      return true;
    });
  });
  if (!sentences_.empty()) engine_.watch(*this);
}

GroupGracePeriod::GroupGracePeriod(Call& call, const Group& group) : call_(call), group_(group) {
  if (call.engine.failures().survives_deaths()) call.engine.watch(*this);
}

bool GroupGracePeriod::is_ready() {
  for (const FailedPeer& failed : call_.engine.failures().failed_peers()) {
    if (death_ || !group_.contains(failed.peer)) continue;
    death_ = failed.fault;
    deadline_ = call_.job().now() + GracePeriod::length;
  }
  return death_ && call_.job().now() >= deadline_;
}

void GroupGracePeriod::before_sleep(Wakeups& wakeups) {
  if (!is_ready() && !death_) return;
  wakeups.wake_after(deadline_ - call_.job().now());
}

}  // namespace plait::coll
