#pragma once

#include <optional>

#include "base/clock.hpp"
#include "base/fault.hpp"
#include "engine/envelope.hpp"

namespace plait {

class EngineCore;
struct Carrier;
struct Peer;

// The one way from a fault to the requests that it ends. Nothing here throws, and nothing decides what
// becomes of the job: that is for the error handler of each request's communicator.
//
// | Fault                              | What fails                                 | Afterwards | | A link
// fails                       | Every request that names its peer          | The peer stays lost     | | A
// transport is short of something  | Those that wait for a peer's first contact | All goes on             |
// | A transport throws anything else   | Nothing, until a link has no other         | It is never used again
// |
class FailurePath {
 public:
  explicit FailurePath(EngineCore& engine) : engine_(engine) {}

  // For progress, outside any transport: closes the links that have failed, and times those without a rail.
  void review() noexcept;
  // For a catch block, around a call of this transport.
  [[gnu::cold]] void transport_threw(Carrier& carrier) noexcept;

  // Counts the shortages that have ended requests.
  unsigned shortages() const { return shortages_; }
  // Why it is no use to wait for a message from `peer`, which may be any_source, for one who began to wait
  // at that count. Null while it may yet come.
  const Fault* obstacle(int peer, Context context, unsigned shortages_before) const noexcept;

 private:
  void lose(Peer& peer) noexcept;
  void retire(Carrier& carrier, const Fault& cause) noexcept;
  void note_shortage(const Fault& shortage) noexcept;
  void give_up_stuck_peers(Instant now) noexcept;
  void fail_hopeless_requests(unsigned shortages_before) noexcept;

  EngineCore& engine_;
  bool has_lost_peers_ = false;
  Fault shortage_;
  unsigned shortages_ = 0;
  std::optional<Instant> latest_shortage_;
  Instant short_since_{};
  Instant traffic_noted_at_{};
};

}  // namespace plait
