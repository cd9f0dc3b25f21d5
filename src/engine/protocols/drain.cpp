#include "engine/protocols/drain.hpp"

namespace plait {

DrainProtocol::DrainProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&DrainProtocol::drain_arrived>();
  handle<&DrainProtocol::drained_arrived>();
}

void DrainProtocol::begin(Scope scope) {
  scope_ = scope;
  next_request_ = 0;
  for (const int peer : to_answer_) engine_.peers().find(peer)->ask_for_turn();

  bool takes_any_source = false;
  engine_.for_each_open_request([&](const Request& request) {
    if (request.stage == RequestStage::posted && !request.orphaned) return;
    takes_any_source |= request.peer == any_source;
    if (request.peer != any_source) ask(request.peer);
  });
  if (!takes_any_source) return;
  engine_.peers().for_each_domain([this](const Domain& domain) {
    for (int rank = 0; rank < domain.book.size() && !domain.is_leaving; ++rank) ask(domain.peer_of(rank));
  });
}

bool DrainProtocol::is_in_scope(int peer) const {
  return scope_ == (engine_.peers().own_domain().has(peer) ? Scope::own_job : Scope::joined_domains);
}

void DrainProtocol::ask(int peer) {
  if (peer == engine_.job().rank() || !is_in_scope(peer)) return;
  Peer& other = engine_.peers().reach(peer);
  if (other.is_lost()) return;
  to_ask_.insert(peer);
  unanswered_.insert(peer);
  other.ask_for_turn();
}

bool DrainProtocol::is_drained() {
  if (!unanswered_.empty()) return false;
  for (; next_request_ < engine_.requests().size(); ++next_request_) {
    const RequestStage stage = engine_.requests().find(next_request_)->stage;
    if (stage == RequestStage::sending || stage == RequestStage::receiving) return false;
  }
  return true;
}

void DrainProtocol::drain_arrived(Peer& peer, const DrainFrame& /*frame*/, Frame /*payload*/) {
  to_answer_.insert(peer.id());
  if (is_in_scope(peer.id())) peer.ask_for_turn();
}

void DrainProtocol::drained_arrived(Peer& peer, const DrainedFrame& /*frame*/, Frame /*payload*/) {
  unanswered_.erase(peer.id());
}

void DrainProtocol::domain_left(const Domain& domain) noexcept {
  for (std::set<int>* peers : {&to_ask_, &to_answer_, &unanswered_})
    peers->erase(peers->lower_bound(domain.first_peer), peers->lower_bound(domain.end_peer));
}

// Neither frame may overtake a send that waits for room.
bool DrainProtocol::advance(Peer& peer) {
  if (!is_in_scope(peer.id())) return false;
  if (!peer.queue.empty()) {
    peer.ask_for_turn();
    return false;
  }
  const bool asks = to_ask_.erase(peer.id()) != 0;
  const bool answers = to_answer_.erase(peer.id()) != 0;
  if (asks) peer.send_control(DrainFrame{});
  if (answers) peer.send_control(DrainedFrame{});
  return asks || answers;
}

}  // namespace plait
