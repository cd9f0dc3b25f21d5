#pragma once

#include <list>
#include <map>
#include <set>

#include "collectives/members.hpp"
#include "engine/engine.hpp"

namespace plait::coll {

struct FloodFrame {
  std::uint16_t type = 32;
  ErrorClass error_class = ErrorClass::revoked;  // or process_failed
  std::uint8_t unused = 0;
  std::int32_t tag = any_tag;    // of one collective; any_tag for the whole communicator
  Context comm = 0;              // its first context
  std::int64_t cause = no_rank;  // the place of the member that has revoked it, or has died
};

// The answer of a rank that does not have the communicator, and so cannot pass the news on.
struct PassOverFrame {
  std::uint32_t type = 33;
  std::int32_t tag = any_tag;
  Context comm = 0;
};

// Revokes a communicator, or one collective of it, at every member that lives, whoever dies meanwhile.
//
// Each member that hears of it tells its successor in a ring, and tells the next one if that dies or passes.
// So the news gets round. For speed, it also tells the members at a few distances that double.
class RevocationFlood final : public Protocol {
 public:
  RevocationFlood(Engine& engine, const Communicators& communicators);

  // Its traffic fails from now on, but for agreements. If this throws, nothing has happened.
  void revoke(const Comm& comm);
  // For a collective that a death has ended here. False if there is no memory for it.
  bool revoke_collective(const Comm& comm, int tag) noexcept;
  // For the communicator of a window or a file, which the program has no way to revoke.
  void revoke_at_first_death(const Comm& comm);

  // For the same, if its making has failed here. After a revocation of the parent it may have succeeded
  // elsewhere, and those ranks would wait for this one.
  void abandon(const Comm& comm, const Error& error) {
    if (error.error_class() == ErrorClass::revoked) revoke(comm);
  }
  // The communicator is gone. This rank goes on passing its news, until many others have gone too.
  void retire(Context comm) noexcept;

 private:
  using Key = std::pair<Context, int>;  // with the tag
  // What this rank owes to the ring.
  struct Duty {
    FloodFrame news;
    Members members;
    int distance = 1;  // of the successor
  };

  Engine& engine() const { return static_cast<Engine&>(engine_); }
  Fault fault_of(const FloodFrame& news, const Comm* comm) const;
  void apply(const FloodFrame& news, const Comm* comm);
  void spread(const FloodFrame& news, const Comm& comm);
  static int peer_ahead(const Duty& duty, int distance);
  void tell(int peer, const FloodFrame& news) noexcept;
  void tell_successor(Duty& duty) noexcept;
  void revoke_if_bereaved(const Comm& comm);

  void news_arrived(Peer& from, const FloodFrame& news, Frame);
  void pass_arrived(Peer& from, const PassOverFrame& frame, Frame);
  void peers_failed() noexcept override;
  void domain_left(const Domain& domain) noexcept override;
  void message_refused(Peer& sender, Context first, const Fault& cause) noexcept override;

  const Communicators& communicators_;
  std::map<Key, Duty> duties_;
  std::list<Context> retired_;  // those that still have duties, oldest first
  std::set<Context> fragile_;   // see revoke_at_first_death
};

}  // namespace plait::coll
