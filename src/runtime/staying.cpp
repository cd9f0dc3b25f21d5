#include "runtime/staying.hpp"

#include <utility>

namespace plait {

StayingProtocol::StayingProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&StayingProtocol::frame_arrived>();
}

// A rank that was asked already leaves the waiting to the one that began it.
void StayingProtocol::ask_all_to_stay() {
  if (asked_.insert(engine_.job().rank()).second) ask_neighbours_of(engine_.job().rank());
}

// In place of one that is lost, it asks those beyond.
void StayingProtocol::ask_neighbours_of(int rank) {
  for (const int neighbour : {(rank - 1) / 2, 2 * rank + 1, 2 * rank + 2}) {
    if (neighbour >= engine_.job().size() || !asked_.insert(neighbour).second) continue;
    Peer& peer = engine_.peers().reach(neighbour);
    if (peer.is_lost()) {
      ask_neighbours_of(neighbour);
    } else {
      awaited_.insert(neighbour);
      peer.send_control(StayFrame{});
    }
  }
}

void StayingProtocol::frame_arrived(Peer& peer, const StayFrame& frame, Frame /*payload*/) {
  if (frame.is_answer != 0) {
    awaited_.erase(peer.id());
  } else if (must_stay()) {
    peer.send_control(StayFrame{.is_answer = 1});
  } else {
    asker_ = &peer;
    asked_.insert(peer.id());
    ask_all_to_stay();
  }
  answer_if_done();
}

void StayingProtocol::peer_lost(Peer& peer) noexcept {
  if (asker_ == &peer) asker_ = nullptr;
  if (awaited_.erase(peer.id()) == 0) return;
  unless_out_of_memory([&] { ask_neighbours_of(peer.id()); });
  answer_if_done();
}

void StayingProtocol::answer_if_done() noexcept {
  if (asker_ != nullptr && awaited_.empty())
    std::exchange(asker_, nullptr)->send_control(StayFrame{.is_answer = 1});
}

}  // namespace plait
