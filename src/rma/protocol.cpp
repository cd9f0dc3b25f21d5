#include "rma/protocol.hpp"

#include "rma/window.hpp"

namespace plait::rma {

WindowProtocol::WindowProtocol(Engine& engine, coll::Collectives& collectives)
    : Protocol(engine), collectives_(collectives) {
  handle<&WindowProtocol::requests_arrived>();
  handle<&WindowProtocol::replies_arrived>();
}

void WindowProtocol::remove(std::uint32_t number) {
  windows_.erase(number);
  latest_found_ = {};
}

Window* WindowProtocol::find(std::uint32_t number) {
  if (number != latest_found_.first) {
    const auto entry = windows_.find(number);
    if (entry == windows_.end()) return nullptr;
    latest_found_ = *entry;
  }
  return latest_found_.second;
}

void WindowProtocol::requests_arrived(Peer& peer, const RequestFrame& frame, Frame records) {
  engine_.note_service_request();
  if (Window* window = find(frame.window)) window->requests_arrived(peer, records);
}

void WindowProtocol::replies_arrived(Peer& peer, const ReplyFrame& frame, Frame records) {
  if (Window* window = find(frame.window)) window->replies_arrived(peer, records);
}

bool WindowProtocol::advance(Peer& peer) {
  const auto backlog = backlogs_.find(peer.id());
  if (backlog == backlogs_.end()) return false;
  bool has_sent = false;
  for (OutStream& stream : backlog->second) has_sent |= stream.send();
  return has_sent;
}

void WindowProtocol::peer_lost(Peer& peer) noexcept {
  for (const auto& [number, window] : windows_) window->peer_lost(peer);
}

void WindowProtocol::contexts_closed(Context first, const Fault& cause) noexcept {
  for (const auto& [number, window] : windows_) {
    if (window->state().comm->context() == first) window->break_off(cause);
  }
}

}  // namespace plait::rma
