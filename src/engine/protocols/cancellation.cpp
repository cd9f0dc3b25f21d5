#include "engine/protocols/cancellation.hpp"

namespace plait {

CancellationProtocol::CancellationProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&CancellationProtocol::cancel_arrived>();
  handle<&CancellationProtocol::cancelled_arrived>();
}

void CancellationProtocol::cancel(Request& request) noexcept {
  if (request.stage == RequestStage::posted || request.stage == RequestStage::queued)
    return complete_as_cancelled(request);
  if (request.stage != RequestStage::announced) return;
  if (request.peer != engine_.job().rank()) {
    engine_.peers().find(request.peer)->send_control(CancelFrame{.send = request.bulk});
  } else if (take_back(request.peer, request.bulk)) {
    complete_as_cancelled(request);
  }
}

void CancellationProtocol::cancel_arrived(Peer& peer, const CancelFrame& frame, Frame /*payload*/) {
  if (take_back(peer.id(), frame.send)) peer.send_control(CancelledFrame{.send = frame.send});
}

// False if the message has been matched, so that its send completes as usual. Programs cancel their sends in
// order or in reverse, so this looks from both ends.
bool CancellationProtocol::take_back(int peer, std::uint64_t send) {
  const Matcher& matcher = engine_.matcher();
  Message* older = matcher.oldest_unexpected();
  for (Message* newer = matcher.newest_unexpected(); newer != nullptr; newer = newer->older) {
    for (Message* message : {std::exchange(older, older->newer), newer}) {
      if (message->peer != peer || message->has_payload() || message->remote.name != send) continue;
      engine_.forget(*message);
      return true;
    }
  }
  return false;
}

void CancellationProtocol::cancelled_arrived(Peer& peer, const CancelledFrame& frame, Frame /*payload*/) {
  Bulk* bulk = peer.find_bulk(frame.send, Bulk::Direction::outgoing);
  auto* send = bulk != nullptr ? static_cast<Request*>(bulk->subject) : nullptr;
  if (send == nullptr || send->stage != RequestStage::announced)
    fail(ErrorClass::intern, "a send was cancelled that is matched or unknown");
  peer.drop_bulk(*bulk);
  complete_as_cancelled(*send);
}

void CancellationProtocol::complete_as_cancelled(Request& request) {
  engine_.withdraw(request);
  request.status.cancelled = true;
  engine_.complete(request);
}

}  // namespace plait
