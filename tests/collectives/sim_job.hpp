#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "collectives/collectives.hpp"
#include "tests/sim/simulation.hpp"

namespace plait::coll {

enum class Placement : std::uint8_t { one_host, one_each, uneven, scattered };

// With seeded delays, so that events come in unusual orders.
sim::Scenario placed(int ranks, Placement placement);

// A simulated job whose ranks have communicators and collectives.
class SimJob {
 public:
  using Body = std::function<Task(Call&)>;
  using Comms = std::vector<CommRef>;  // by rank in the job; empty for a rank that takes no part
  using Outcomes = std::vector<std::optional<Error>>;

  explicit SimJob(const sim::Scenario& scenario);

  int size() const { return simulation.size(); }
  Collectives& collectives(int rank) { return ranks_[rank].collectives; }
  Comms worlds();
  // How often rank 0 has run the algorithm.
  std::uint64_t runs(Collective collective, Algorithm algorithm) {
    return collectives(0).usage().runs[static_cast<std::size_t>(collective)]
                                      [static_cast<std::size_t>(algorithm)];
  }

  // Runs `body` on every rank, and gives each one's failure. Throws if the ranks deadlock.
  Outcomes try_run(const Comms& comms, const Body& body, Form form = Form::blocking);
  // Throws the first failure too.
  void run(const Comms& comms, const Body& body, Form form = Form::blocking);
  void run(const Body& body, Form form = Form::blocking) { run(worlds(), body, form); }

  // The seconds from the common start of a blocking run until its last rank is done. Past `limit` they are
  // infinite, and the job is of no further use.
  double time(const Body& body, double limit);

  sim::Simulation simulation;

 private:
  struct Rank {
    explicit Rank(Engine& engine) : communicators(engine.peers()), collectives(engine, communicators) {}

    Communicators communicators;
    Collectives collectives;
  };

  std::deque<Rank> ranks_;
};

// One rank's call, which the simulation drives. It may be started again once it has ended.
class SimCall final : Waiter {
 public:
  SimCall(SimJob& job, Comm& comm, const SimJob::Body& body, Form form);
  SimCall(const SimCall&) = delete;
  ~SimCall();

  int rank() const { return rank_; }
  void start();

  std::function<void()> on_end;  // at the moment when a real call would return
  bool has_ended = false;
  double end_time = 0;
  std::optional<Error> failure;

 private:
  struct Blocking {
    Blocking(Collectives& collectives, Comm& comm) : run(collectives.blocking_run(comm)) {}
    Run run;
  };

  bool is_ready() override { return blocking_ && blocking_->run.is_over(); }
  void resume() override;
  void end(ErrorClass error_class, std::string_view message);

  SimJob& job_;
  Comm& comm_;
  const SimJob::Body& body_;
  Form form_;
  int rank_;
  std::optional<Blocking> blocking_;
  Request* request_ = nullptr;
};

SimJob::Comms duplicate_world(SimJob& job);
// An intercommunicator between the job's first ranks and the rest.
SimJob::Comms join_sides(SimJob& job, int first_side);

}  // namespace plait::coll
