#pragma once

#include "engine/protocols/rendezvous.hpp"

namespace plait {

// Starts the sends that cannot take the fast path: the first to a peer, large or synchronous ones, and those
// that find no room. It keeps them in order, and chooses each one's protocol when its turn comes.
class SendQueue final : public Protocol {
 public:
  SendQueue(EngineCore& engine, RendezvousProtocol& rendezvous) : Protocol(engine), rendezvous_(rendezvous) {}

  // For a peer that was never talked to. It polls the transports.
  void connect(int peer);
  // As Engine::send, to another rank that has a record.
  Request* send(int peer, const Envelope& envelope, const Buffer& data, SendMode mode);

 private:
  bool advance(Peer& peer) override;
  bool start(Peer& peer, Request& send);

  RendezvousProtocol& rendezvous_;
};

}  // namespace plait
