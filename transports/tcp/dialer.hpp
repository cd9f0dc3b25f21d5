#pragma once

#include <memory>

#include "base/backoff.hpp"
#include "transports/tcp/handshake.hpp"

namespace plait::tcp {

// Tries one route again and again. An accepted connection goes to the ConnectionOwner.
class Dialer final : DescriptorBudget::Waiter {
 public:
  Dialer(Context& context, Route route);
  Dialer(const Dialer&) = delete;
  Dialer& operator=(const Dialer&) = delete;

  // Each tick must call one of these two.
  void keep_trying(Instant now, int peer, Purpose purpose, int stream, std::uint64_t generation);
  // An attempt that has got through is left to end, since the judge may have accepted it.
  void rest(Instant now);
  // For as long as a time limit runs, a dead path must be probed often, however many others the host has.
  void note_urgency(Instant now);

  const Route& route() const { return route_; }
  // Whether the path works, and only the peer is busy: its kernel has taken the call, or has no room for it.
  bool awaits_peer() const;
  bool finds_backlog_full() const;
  // Whether the peer is silent, and no probe has yet asked why.
  bool has_yet_to_probe() const { return !has_probed_ && is_unanswered(); }
  bool awaits_descriptor() const { return is_linked(); }
  // Whether a shortage here held up the last attempt, which then says nothing of the peer.
  bool is_starved() const { return is_starved_ || (awaits_descriptor() && attempts_ == 0); }
  // Since the peer's kernel last gave a sign of life.
  int attempts_in_vain() const { return attempts_in_vain_; }
  // For a route that has worked before.
  bool is_hopeless() const;
  bool was_refused() const { return refused_; }
  // The route, and how the attempts went.
  std::string report() const;

 private:
  // Fresh attempts, since the kernel's own retries soon lie many seconds apart.
  static constexpr std::chrono::milliseconds first_redial{250};
  static constexpr std::chrono::seconds longest_redial{1};
  // How long a call to a busy peer may keep a descriptor from others.
  static constexpr std::chrono::seconds first_patience{2};

  void await_path(Instant now);
  bool does_without_lane(Instant now);
  bool must_yield_descriptor(Instant now) const;
  void end_attempt();
  void proceed() override;
  void dial();
  void drop_probe();
  bool has_got_through() const;
  bool is_unanswered() const;
  void on_ending(const Handshake::Ending& ending);

  Context& context_;
  Route route_;
  Path* path_;
  CallDetails call_;
  std::unique_ptr<Handshake> handshake_;
  FileDescriptor probe_;  // goes with an attempt whose predecessor got no answer
  DescriptorBudget::Claim probe_claim_;
  Backoff redials_{first_redial, longest_redial};
  Instant dialed_;
  Instant next_attempt_;
  Duration patience_ = first_patience;
  int attempts_ = 0;
  int attempts_in_vain_ = 0;
  bool backlog_was_full_ = false;  // at the attempt before
  bool has_probed_ = false;        // at this one
  bool is_starved_ = false;
  bool has_done_without_ = false;
  bool refused_ = false;
  std::string outcome_;
};

}  // namespace plait::tcp
