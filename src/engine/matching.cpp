// The life of a message that arrives before its receive.
#include "engine/engine_core.hpp"

namespace plait {

Message& EngineCore::make_message(const MessageSource& source, const Peer& from, std::size_t bytes) {
  Message& message = messages_.take();
  message.peer = from.id();
  message.bytes = bytes;
  message.source = &source;
  message.is_claimed = false;
  message.remote = {};
  return message;
}

void EngineCore::keep(Message& message, const Envelope& envelope) noexcept {
  matcher_.add_unexpected(message, envelope);
  if (!is_screening() && !screens_messages_) [[likely]]
    return;
  for (Protocol& protocol : protocols_.all()) {
    if (protocol.screen(message)) return;
  }
}

void EngineCore::screen(Request& receive) noexcept {
  if (const Fault* fault =
          failures_.obstacle(receive.peer, receive.envelope().context, failures_.shortages()))
    return fail(receive, *fault);
  for (Protocol& protocol : protocols_.all()) {
    if (protocol.screen(receive)) return;
  }
}

void EngineCore::claim(Message& message) {
  matcher_.remove(message);
  message.is_claimed = true;
}

Request& EngineCore::receive_claimed(Message& message, const Buffer& buffer) {
  Request& receive = make_request(RequestStage::receiving, message.peer, message.envelope(), buffer);
  deliver(message, receive);
  return receive;
}

void EngineCore::deliver(Message& message, Request& receive) noexcept {
  take_out(message);
  receive.note_match(message.peer, message.envelope(), message.bytes);
  message.source->deliver(*this, message, receive);
  free_message(message);
}

void EngineCore::discard(Message& message) noexcept {
  take_out(message);
  message.source->discard(*this, message);
  free_message(message);
}

void EngineCore::forget(Message& message) noexcept {
  take_out(message);
  free_message(message);
}

inline void EngineCore::take_out(Message& message) noexcept {
  if (!message.is_claimed) matcher_.remove(message);
}

inline void EngineCore::free_message(Message& message) noexcept {
  message.source = nullptr;
  message.large_payload.reset();
  messages_.release(message);
}

}  // namespace plait
