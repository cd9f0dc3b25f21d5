#include "engine/protocols/drain.hpp"

namespace plait {

DrainProtocol::DrainProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&DrainProtocol::drain_arrived>();
  handle<&DrainProtocol::drained_arrived>();
}

void DrainProtocol::begin() {
  has_begun_ = true;
  engine_.begin_screening();
  engine_.for_each_message([&](Message& message) { engine_.discard(message); });
  for (const int peer : askers_) engine_.peers().find(peer)->ask_for_turn();

  bool takes_any_source = false;
  engine_.for_each_open_request([&](const Request& request) {
    if (request.stage != RequestStage::posted || !request.orphaned) return;
    takes_any_source |= request.peer == any_source;
    if (request.peer != any_source) ask(request.peer);
  });
  for (int peer = 0; takes_any_source && peer < engine_.peers().size(); ++peer) ask(peer);
}

void DrainProtocol::ask(int peer) {
  if (peer == engine_.job().rank()) return;
  Peer& source = engine_.peers().reach(peer);
  if (!source.is_lost() && asked_.insert(peer).second) source.send_control(DrainFrame{});
}

bool DrainProtocol::is_drained() {
  if (!asked_.empty()) return false;
  for (; next_request_ < engine_.requests().size(); ++next_request_) {
    const Request& request = *engine_.requests().find(next_request_);
    if (!request.done() && (request.is_send || request.stage == RequestStage::receiving)) return false;
  }
  return true;
}

void DrainProtocol::drain_arrived(Peer& peer, const DrainFrame& /*frame*/, Frame /*payload*/) {
  askers_.insert(peer.id());
  if (has_begun_) peer.ask_for_turn();
}

// The answer must not overtake a send that waits for room.
bool DrainProtocol::advance(Peer& peer) {
  if (!has_begun_ || !askers_.contains(peer.id())) return false;
  if (!peer.queue.empty()) {
    peer.ask_for_turn();
    return false;
  }
  askers_.erase(peer.id());
  peer.send_control(DrainedFrame{});
  return true;
}

void DrainProtocol::drained_arrived(Peer& peer, const DrainedFrame& /*frame*/, Frame /*payload*/) {
  asked_.erase(peer.id());
}

bool DrainProtocol::screen(Message& message) noexcept {
  if (has_begun_) engine_.discard(message);
  return has_begun_;
}

}  // namespace plait
