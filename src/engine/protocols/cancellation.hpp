#pragma once

#include "engine/engine_core.hpp"

namespace plait {

struct CancelFrame {
  std::uint64_t type = 14;
  std::uint64_t send = 0;
};

struct CancelledFrame {
  std::uint64_t type = 15;
  std::uint64_t send = 0;
};

// A receive can be cancelled until it matches, and a send for as long as its data is with the sender and no
// receive has matched it.
class CancellationProtocol final : public Protocol {
 public:
  explicit CancellationProtocol(EngineCore& engine);

  // The request still completes; its status tells whether it was cancelled.
  void cancel(Request& request) noexcept;

 private:
  void cancel_arrived(Peer& peer, const CancelFrame& frame, Frame);
  void cancelled_arrived(Peer& peer, const CancelledFrame& frame, Frame);
  bool take_back(int peer, std::uint64_t send);
  void complete_as_cancelled(Request& request);
};

}  // namespace plait
