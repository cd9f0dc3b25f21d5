#include "runtime/parting.hpp"

#include <algorithm>

namespace plait {

PartingProtocol::PartingProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&PartingProtocol::frame_arrived>();
}

bool PartingProtocol::is_gone(int peer) const {
  const auto state = states_.find(peer);
  return state != states_.end() && state->second.is_gone;
}

bool PartingProtocol::is_in_touch(const Peer& peer) const {
  return engine_.peers().own_domain().has(peer.id()) && !peer.is_lost() && !is_gone(peer.id()) &&
         (!peer.rails().empty() || peer.has_work());
}

void PartingProtocol::say_farewell() {
  for (Peer* peer : engine_.peers().known()) {
    if (!is_in_touch(*peer)) continue;
    State& state = states_[peer->id()];
    if (std::exchange(state.was_told, true)) continue;
    ++state.answers_due;
    peer->send_control(PartingFrame{.kind = PartingFrame::Kind::farewell});
  }
}

// What lies in shared memory has arrived, so a peer there need not answer, which it could only in an MPI
// call.
bool PartingProtocol::may_exit() const {
  return std::ranges::all_of(states_, [this](const auto& entry) {
    const auto& [number, state] = entry;
    const Peer& peer = *engine_.peers().find(number);
    if (state.answers_due == 0 || state.is_gone || peer.is_lost() || peer.has_hung_up()) return true;
    return peer.frame_rail() != nullptr && !peer.frame_rail()->rail.traits().can_fail && !peer.has_work();
  });
}

void PartingProtocol::take_back_farewell(int peer, State& state) {
  state.was_told = false;
  engine_.peers().find(peer)->send_control(PartingFrame{.kind = PartingFrame::Kind::back});
}

void PartingProtocol::announce_exit() noexcept {
  for (Peer* peer : engine_.peers().known()) {
    if (is_in_touch(*peer)) peer->send_control(PartingFrame{.kind = PartingFrame::Kind::gone});
  }
  engine_.flush();
}

void PartingProtocol::frame_arrived(Peer& peer, const PartingFrame& frame, Frame /*payload*/) {
  if (!engine_.peers().own_domain().has(peer.id()))
    fail(ErrorClass::intern, "a rank of another job said farewell");
  switch (frame.kind) {
    case PartingFrame::Kind::farewell:
      peer.allow_hanging_up(true);
      return peer.send_control(PartingFrame{.kind = PartingFrame::Kind::noted});
    case PartingFrame::Kind::noted:
      if (states_[peer.id()].answers_due-- == 0) fail(ErrorClass::intern, "an answer came to no farewell");
      return;
    case PartingFrame::Kind::back:
      return peer.allow_hanging_up(false);
    case PartingFrame::Kind::gone:
      peer.allow_hanging_up(true);
      states_[peer.id()].is_gone = true;
      return;
  }
  fail(ErrorClass::intern, "a frame about parting is of an unknown kind");
}

}  // namespace plait
