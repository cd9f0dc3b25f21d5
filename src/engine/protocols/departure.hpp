#pragma once

#include <list>
#include <vector>

#include "engine/engine_core.hpp"

namespace plait {

// Up the tree: the sender, and all below it, need nothing more from the domain.
struct ReadyToLeaveFrame {
  std::uint64_t type = 62;
};

// Down the tree: nor does any other member.
struct LeaveFrame {
  std::uint64_t type = 63;
};

// A program may free a communicator whose messages are still on their way. Those keep this rank in the
// domain.
bool has_traffic(const EngineCore& engine, const Domain& domain);

// Takes a joined domain down once all its members have let go of it. That is a barrier for which no call
// waits, on a binomial tree that closes over the members that are lost. Only after it may a transport be shut
// down.
class DepartureProtocol final : public Protocol {
 public:
  explicit DepartureProtocol(EngineCore& engine);
  ~DepartureProtocol();

  // For a domain that is about to be opened. This rank lets go of it with its last DomainRef.
  void adopt(Domain& domain);
  // For finalize, after the drain: lets go of every domain, whatever still refers to it.
  void leave_all() noexcept;
  bool is_leaving_any() const;

 private:
  // This rank's way out of one domain.
  class Departure final : Waiter {
   public:
    Departure(DepartureProtocol& protocol, Domain& of_domain);
    ~Departure();

    void begin(bool awaits_traffic) noexcept;
    void note_ready(int rank) noexcept;
    void release() noexcept;
    void note_loss() noexcept;
    bool is_under_way() const { return stage_ != Stage::staying && stage_ != Stage::over; }

    Domain& domain;

   private:
    enum class Stage : std::uint8_t { staying, draining, gathering, releasing, closing, over };

    bool is_ready() override;
    void resume() override;
    void go_on(Stage stage) noexcept;
    bool has_told_those_below() const;
    void gather() noexcept;
    bool await_those_below(int rank) noexcept;
    int rank_above() const;
    bool is_lost(int rank) const;
    Peer* reach(int rank) noexcept;

    DepartureProtocol& protocol_;
    EngineCore& engine_;
    Stage stage_ = Stage::staying;
    bool is_working_ = false;     // as the progress thread counts it
    std::vector<bool> is_ready_;  // by rank: it has said so to this one
    int reported_to_ = -1;
  };

  Departure& departure_of(const Peer& peer);
  void ready_arrived(Peer& peer, const ReadyToLeaveFrame&, Frame);
  void leave_arrived(Peer& peer, const LeaveFrame&, Frame);
  void peer_lost(Peer& peer) noexcept override;

  std::list<Departure> departures_;
};

}  // namespace plait
