#pragma once

#include "engine/engine_core.hpp"

namespace plait {

// Messages from a rank to itself. They need no link, and are copied once if their receive is posted.
class Loopback final : MessageSource {
 public:
  // As Engine::send.
  Request* send(EngineCore& engine, const Envelope& envelope, const Buffer& data, SendMode mode) const;

 private:
  void deliver(EngineCore& engine, Message& message, Request& receive) const noexcept override;
  void discard(EngineCore& engine, Message& message) const noexcept override;
};

}  // namespace plait
