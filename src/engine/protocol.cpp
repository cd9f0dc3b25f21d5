#include "engine/protocol.hpp"

#include "engine/engine_core.hpp"

namespace plait {

void ProtocolTable::add(Protocol& protocol) { protocols_.push_back(protocol); }

void ProtocolTable::add(FrameType type, Protocol& protocol, Handler handler) {
  if (type < first_protocol_frame || type >= frame_types || entries_[type].protocol != nullptr) {
    fail(ErrorClass::intern, "the frame type {} is taken, or not from {} to {}", type, first_protocol_frame,
         frame_types - 1);
  }
  entries_[type] = {&protocol, handler};
}

void ProtocolTable::remove(Protocol& protocol) {
  for (Entry& entry : entries_) {
    if (entry.protocol == &protocol) entry = {};
  }
  protocol.unlink();
}

void ProtocolTable::dispatch(Peer& from, Frame frame) const {
  const auto type = read_header<FrameType>(frame);
  if (type >= frame_types || entries_[type].protocol == nullptr)
    fail(ErrorClass::intern, "a frame has the unknown type {}", type);
  entries_[type].handler(*entries_[type].protocol, from, frame);
}

Protocol::Protocol(EngineCore& engine) : engine_(engine) { table().add(*this); }
Protocol::~Protocol() { table().remove(*this); }
ProtocolTable& Protocol::table() { return engine_.protocols(); }

}  // namespace plait
