// The progress loop, and its sleep and end.
#include <poll.h>

#include <algorithm>

#include "engine/engine_core.hpp"

namespace plait {
namespace {

void leave_list_unless_busy(Peer& peer) {
  if (!peer.has_work() && (!peer.awaits_turn || peer.is_lost())) peer.ListHook<ActiveLinks>::unlink();
}

}  // namespace

template <class Call>
[[gnu::always_inline]] inline void EngineCore::for_each_transport(const Call& call) noexcept {
  for (std::size_t next = 0; next < polled_.size(); ++next) {
    Carrier& carrier = *polled_[next];
    try {
      call(*carrier.transport);
    } catch (...) {
      failures_.transport_threw(carrier);
      next -= carrier.is_broken;
    }
  }
}

bool EngineCore::poll_transports() noexcept {
  bool moved = false;
  for_each_transport([&](Transport& transport) { moved |= transport.poll(); });
  return moved;
}

// What progress does after the polls.
[[gnu::always_inline]] inline bool EngineCore::follow_up(bool moved) noexcept {
  if (!peers_.links.active.empty()) moved |= advance_active();
  if (!peers_.links.troubled.empty() || peers_.owes_records() || has_failures_to_tell_) [[unlikely]] {
    failures_.review();
    moved |= std::exchange(has_failures_to_tell_, false);
  }
  if (!resumable_.empty() || !watched_.empty()) moved |= resume_waiters();
  if constexpr (checks_invariants) check_invariants_now_and_then();
  return moved;
}

bool EngineCore::progress() noexcept {
  bool moved = false;
  for_each_transport([&](Transport& transport) { moved |= transport.poll(); });
  return follow_up(moved);
}

bool EngineCore::progress_on_preferred_transport() noexcept {
  bool moved = false;
  try {
    if (!polled_.empty()) [[likely]]
      moved = preferred_->poll();
  } catch (...) {
    failures_.transport_threw(*polled_.back());
  }
  return follow_up(moved);
}

bool EngineCore::advance_active() noexcept {
  bool moved = false;
  for (PeerLink& link : peers_.links.active) {
    Peer& peer = Peer::of(link);
    peer.attempt([&] {
      peer.send_logged();
      if (std::exchange(peer.awaits_turn, false)) {
        for (Protocol& protocol : protocols_.all()) moved |= protocol.advance(peer);
      }
      moved |= peer.advance();
      peer.flush();
    });
    if (peer.is_lost()) [[unlikely]]
      peer.say_goodbye();
    leave_list_unless_busy(peer);
  }
  return moved;
}

void EngineCore::flush_active() noexcept {
  for (PeerLink& link : peers_.links.active) {
    link.attempt([&] { link.flush(); });
    leave_list_unless_busy(Peer::of(link));
  }
}

// A waiter may add or destroy waiters, and may let another thread in here, so each leaves its list before it
// runs.
bool EngineCore::resume_waiters() noexcept {
  for (Waiter& waiter : watched_) {
    if (waiter.is_ready()) resumable_.push_back(waiter);
  }
  if (resumable_.empty()) return false;
  while (!resumable_.empty()) resumable_.pop_front().resume();
  flush();
  return true;
}

bool EngineCore::arm(Wakeups& wakeups) noexcept {
  const auto& troubled = peers_.links.troubled;
  if (!troubled.empty() || peers_.owes_records()) wakeups.wake_after(std::chrono::milliseconds(100));
  if (alarm_ != Instant::max()) wakeups.wake_after(std::exchange(alarm_, Instant::max()) - job_.now());
  if (doorbell_) wakeups.watch(*doorbell_, POLLIN);
  for (Waiter& waiter : watched_) waiter.before_sleep(wakeups);
  bool may_sleep = true;
  for_each_transport([&](Transport& transport) { may_sleep &= transport.arm(wakeups); });
  return may_sleep && resumable_.empty() && std::ranges::none_of(troubled, &PeerLink::is_lost);
}

void EngineCore::disarm() noexcept {
  for_each_transport([](Transport& transport) { transport.disarm(); });
}

bool EngineCore::shut_down() noexcept {
  peers_.links.is_shutting_down = true;
  for (Peer* peer : peers_.known()) peer->shut_down();
  bool finished = true;
  for_each_transport([&](Transport& transport) { finished &= transport.shut_down(); });
  return finished;
}

}  // namespace plait
