#pragma once

#include <optional>

#include "base/clock.hpp"
#include "base/fault.hpp"
#include "engine/envelope.hpp"
#include "engine/link/link_context.hpp"

namespace plait {

class EngineCore;
struct Carrier;
struct Peer;

// The one way from a fault to the requests that it ends. Nothing here throws. What becomes of the job is for
// the error handler of each request's communicator to decide.
//
// A link that fails ends every request that names its peer, which stays lost. A transport's shortage ends
// those that wait for a first contact, and then all goes on. A transport that throws anything else is never
// used again, and its links fall back.
//
// A peer has *failed* if it counts as dead. Where there is a DeathWatch, that decides it for the peers that
// it covers. For any other, a lost link does.
class FailurePath {
 public:
  FailurePath(EngineCore& engine, LinkContext& links) : engine_(engine), links_(links) {}

  // For progress, outside any transport: closes the links that have failed, and times those without a rail.
  void review() noexcept;
  // For a catch block, around a call of this transport.
  [[gnu::cold]] void transport_threw(Carrier& carrier) noexcept;

  // Counts the shortages that have ended requests.
  unsigned shortages() const { return shortages_; }
  // False if `obstacle` would give null for every peer.
  bool has_news_since(unsigned shortages_before) const {
    return has_lost_peers_ || shortages_ != shortages_before;
  }
  // Why it is no use to wait for a message from `peer`, which may be any_source, for one who began to wait
  // at that count. Null while it may yet come.
  const Fault* obstacle(int peer, Context context, unsigned shortages_before) const noexcept;

  // --- Failed peers

  bool survives_deaths() const { return links_.deaths != nullptr; }
  // As DeathWatch::look, if there is one.
  void look_for_deaths() noexcept;
  // In the order in which this rank learnt of them.
  const IntrusiveList<FailedPeer>& failed_peers() const { return failed_; }
  // Null unless it has failed.
  const Fault* failure_of(int peer) const noexcept;

  // The peer has failed from now on. The next progress takes in what it has sent, and then ends its requests.
  void declare_failed(int peer, const Fault& fault);
  // The same, on the word of another rank.
  void believe_failed(int peer);
  bool has_declarations() const { return has_declarations_; }
  // For a Protocol::peers_failed that has found no memory.
  void tell_again() noexcept;

 private:
  void list_as_failed(Peer& peer, const Fault& fault) noexcept;
  void carry_out_declarations() noexcept;
  void lose(Peer& peer) noexcept;
  void retire(Carrier& carrier, const Fault& cause) noexcept;
  void note_shortage(const Fault& shortage) noexcept;
  void give_up_stuck_peers(Instant now) noexcept;
  void fail_hopeless_requests(unsigned shortages_before) noexcept;

  EngineCore& engine_;
  LinkContext& links_;
  IntrusiveList<FailedPeer> failed_;
  bool has_declarations_ = false;
  bool has_untold_failures_ = false;
  bool has_lost_peers_ = false;
  Fault shortage_;
  unsigned shortages_ = 0;
  std::optional<Instant> latest_shortage_;
  Instant short_since_{};
  int failed_attempts_ = 0;
  Instant traffic_noted_at_{};
};

}  // namespace plait
