// The parts of EngineCore that a small message passes through, inline. Their budget on shared memory: no
// system call, no allocation, no lock and no fence.
#pragma once

#include "engine/engine_core.hpp"

namespace plait {

[[gnu::always_inline]] inline Request& EngineCore::make_request(RequestStage stage, int peer,
                                                                const Envelope& envelope,
                                                                const Buffer& buffer) {
  Request& request = requests_.take();
  request.stage = stage;
  request.in_use = true;
  request.orphaned = false;
  request.is_send = false;
  request.status = {};
  // Field by field: a wide load of what was just stored in pieces would stall.
  request.buffer.base = buffer.base;
  request.buffer.bytes = buffer.bytes;
  request.buffer.layout = buffer.layout;
  request.peer = peer;
  request.owner = nullptr;
  request.link.key.context = envelope.context;
  request.link.key.source = envelope.source;
  request.link.key.tag = envelope.tag;
  if (!buffer.is_dense()) [[unlikely]]
    retain_layout(request);
  return request;
}

[[gnu::always_inline]] inline Request& EngineCore::receive(int peer, const Envelope& wanted,
                                                           const Buffer& buffer) {
  Request& request = make_request(RequestStage::posted, peer, wanted, buffer);
  if (Message* message = matcher_.find_unexpected(wanted)) {
    deliver(*message, request);
    return request;
  }
  matcher_.post(request);
  if (buffer.bytes >= large_receive) count_as_background_work(request);
  if (is_screening()) [[unlikely]]
    screen(request);
  return request;
}

[[gnu::always_inline]] inline Request* EngineCore::match(const Peer& from, const Envelope& envelope,
                                                         std::size_t bytes) {
  Request* receive = matcher_.take_receive(envelope);
  if (receive != nullptr) receive->note_match(from.id(), envelope, bytes);
  return receive;
}

inline void EngineCore::complete(Request& request) noexcept {
  request.stage = RequestStage::done;
  if (request.is_large || request.orphaned || request.waiter != nullptr) finish(request);
}

inline void EngineCore::release(Request& request) noexcept {
  request.in_use = false;
  if (request.done()) [[likely]] {
    recycle(request);
  } else {
    request.orphaned = true;
  }
}

inline void EngineCore::recycle(Request& request) noexcept {
  if (request.layout || request.extension) [[unlikely]]
    drop_belongings(request);
  requests_.release(request);
}

inline Request* EngineCore::find_request(std::uint32_t id) const {
  Request* request = requests_.find(id);
  return request != nullptr && request->in_use ? request : nullptr;
}

}  // namespace plait
