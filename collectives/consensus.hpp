#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "collectives/acknowledgments.hpp"
#include "collectives/members.hpp"
#include "collectives/tally.hpp"

namespace plait::coll {

// One rank's call of MPIX_Comm_agree or MPIX_Comm_shrink.
struct Agreement {
  bool is_decided() const { return outcome.has_value(); }

  // The rest is for one that is decided. All members that live get the same, but for the flag's side.
  int flag() const;
  // The error of MPIX_Comm_agree, if any.
  Fault unacknowledged_failure(const EngineCore& engine) const;
  // The survivors of `comm`. It is empty if no remote rank is among them.
  CommRef shrink(const Comm& comm, Communicators& communicators) const;

  Members members;
  bool is_inter;
  bool makes_context;
  int awaited_peer = no_rank;  // for reports
  std::optional<Tally> outcome{};
};

// Tally::Failures follow. Where they do not fit one frame, the next ones repeat this header.
struct ConsensusFrame {
  enum class Kind : std::uint16_t {
    vote,      // the sum of the sender's subtree
    question,  // the sender waits for a vote, or for the outcome if that is known
    outcome,
    release,  // the sender's subtree has the outcome, and has freed the communicator
    forget,   // so has everyone
  };

  std::uint16_t type = 34;
  Kind kind = Kind::vote;
  std::uint32_t failures = 0;
  Context comm = 0;
  std::uint64_t number = 0;  // of the agreement, on that communicator
  std::array<std::int32_t, 2> flags{};
  Context new_context = 0;
};

// Agreements that end, with one outcome for all survivors, whoever dies at whatever moment. The method is the
// early returning agreement of Herault and others (SC 2015).
//
// Votes are summed up a tree, its root decides, and the outcome goes back down. A member whose parent has
// died votes again, to its nearest living ancestor, or else to the lowest living member, which is the root. A
// parent also asks its children, since one may have the outcome of a root that has died, and that stands.
// No two outcomes can survive: a member votes only once all its children have, and listens to no member that
// it knows to be dead. So after its vote, an outcome reaches its subtree only through its new parent.
//
// A rank keeps the latest outcome of each communicator, for those who ask late. The next one replaces it,
// since nobody votes before it has the last. Freeing the communicator sends one more wave up and down, after
// which all forget it. Only a death between the two keeps an outcome for good, or until its domain goes.
class Consensus final : public Protocol, Waiter {
 public:
  Consensus(EngineCore& engine, Communicators& communicators, const Acknowledgments& acknowledgments);

  // Progress decides it. If this throws, nothing has begun.
  std::shared_ptr<const Agreement> begin(const Comm& comm, int flag, bool makes_context);
  // The communicator is gone.
  void retire(Context comm) noexcept;

  // How many communicators this rank keeps something for.
  std::size_t ledgers() const { return ledgers_.size(); }

 private:
  using Kind = ConsensusFrame::Kind;

  // An agreement that is not decided here. Others' frames may come before this rank begins it.
  struct Round {
    std::shared_ptr<Agreement> call;
    std::optional<Tally> sum;
    std::set<int> voters;    // peers
    std::set<int> askers;    // likewise, and the voters
    std::set<int> suspects;  // places that others hold to have failed
    std::optional<Tally> outcome;
    int teller = no_rank;  // of the outcome
    // How many failures this rank knew of when it last did either.
    std::size_t failures_when_asked = 0;
    std::optional<std::size_t> failures_when_voted;
  };

  struct Ledger {
    const Domain* domain = nullptr;  // of the members
    std::uint64_t begun = 0;
    std::uint64_t decided = 0;
    std::map<std::uint64_t, Round> rounds;
    // The latest outcome, and the way that it has taken.
    Tally outcome;
    int teller = no_rank;
    std::set<int> told;
    std::set<int> released;
    bool is_retired = false;
    bool has_released = false;
  };

  void send(int peer, Kind kind, Context comm, std::uint64_t number, const Tally& tally = {});
  void frame_arrived(Peer& from, const ConsensusFrame& frame, Frame failures);
  void take(int from, const ConsensusFrame& frame, Tally tally);
  void peer_lost(Peer& peer) noexcept override { pieces_.erase(peer.id()); }
  void peers_failed() noexcept override { engine_.watch(*this); }
  void domain_left(const Domain& domain) noexcept override;

  void resume() override;
  bool try_to_decide(Context comm, std::uint64_t number, Round& round);
  void conclude(Context comm, Ledger& ledger, Round& round);
  void release(Context comm) noexcept;
  void forget(Context comm) noexcept;

  Communicators& communicators_;
  const Acknowledgments& acknowledgments_;
  std::map<Context, Ledger> ledgers_;
  std::set<Context> undecided_;                        // the communicators on which this rank has begun one
  std::map<int, std::vector<Tally::Failure>> pieces_;  // by peer, of a list that is still coming
};

}  // namespace plait::coll
