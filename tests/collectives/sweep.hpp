// Collective calls in the simulator, while the allocations of one rank fail.
#pragma once

#include <deque>
#include <functional>

#include "tests/collectives/trial.hpp"

namespace plait::coll {

// The part of a rank in its `turn`th call.
using MakePart = std::function<std::unique_ptr<Part>(const Comm& comm, int turn)>;

// Each rank makes three calls, and begins each the moment that its last has ended. So some run ahead, while
// others are still in the first.
class Rounds {
 public:
  static constexpr int turns = 3;

  Rounds(SimJob& job, const SimJob::Comms& comms, Form form, const MakePart& make_part);

  void play();
  // Allocations of the victim fail until its first call has ended. False if that made too few.
  bool play_with_fault(int victim, long successes, long failures);

  int failures_in(int turn) const;
  const std::optional<Error>& first_outcome(int rank) const { return members_[rank].failures.at(0); }

 private:
  struct Member {
    std::vector<std::unique_ptr<Part>> parts;
    SimJob::Body body;
    std::unique_ptr<SimCall> call;
    SimJob::Outcomes failures;
  };

  void go_on(Member& member);
  void check(const Member& member) const;

  SimJob& job_;
  std::deque<Member> members_;
  int victim_ = no_rank;
  std::unique_ptr<sim::AllocationFault> fault_;
  bool has_struck_ = false;
};

// One rank's call of a trial.
struct PartCall {
  PartCall(SimJob& job, Comm& comm, const Trial& trial, Form form)
      : part(part_in(trial, comm)), call(job, comm, body, form) {}

  std::unique_ptr<Part> part;
  SimJob::Body body = [this](Call& own) { return part->begin(own); };
  SimCall call;
};

struct Sweep {
  sim::Scenario scenario;
  int victim = 0;
  Form form = Form::blocking;
  MakePart make_part;
  std::function<SimJob::Comms(SimJob&)> make_comms = &SimJob::worlds;
  bool is_connected = true;
  long failures = 1;  // in a row
};

// Fails the victim's k-th allocation, for every k. Gives the number of runs in which a call failed.
int sweep(const Sweep& plan);

sim::Scenario on_hosts(std::vector<int> hosts);
bool has_lost_peers(SimJob& job);
// Without this, most allocations of a first call are the engine's, and cost a peer.
void connect_all(SimJob& job);
// The second call has another root and size, so a stray message or slot of the first would show.
MakePart parts_of(const Trial& trial);
// A barrier whose first allocation fails there.
Task fail_on_rank_1(Call& call);

}  // namespace plait::coll
