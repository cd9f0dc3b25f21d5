#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "rma/creation.hpp"
#include "tests/sim/simulation.hpp"

namespace plait::rma {

// Unlike std::binary_semaphore it never yields, which on a busy machine costs a time slice.
class Turn {
 public:
  void acquire();
  void release();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_given_ = false;
};

// A simulated rank that runs a program of blocking calls. Its thread and the simulator's take turns, so a run
// still replays from its seed. Its engine goes on while it computes, as under a progress thread.
class SimProcess final : public Waiting, Waiter {
 public:
  using Program = std::function<void(SimProcess&)>;

  SimProcess(sim::Simulation& simulation, int rank);
  SimProcess(const SimProcess&) = delete;

  // The process keeps the window until `free`, or to its own end.
  Window& make_window(const WindowArguments& arguments);
  void free(Window& window);
  void barrier();
  BlockingCollectives collectives_on(Comm& comm) {
    return {collectives_, *this, comm, coll::OnFailure::carry_on};
  }
  Communicators& communicators() { return communicators_; }
  void compute(double seconds);
  // Releases the request, and throws its fault.
  void wait_for(Request& request);
  double now() const { return simulation_.clock_of(rank); }
  // What a hang report would say.
  std::string awaited() const;

  void wait_until(FunctionRef<bool> done, FunctionRef<WaitCause> cause) override;
  void poll() override { compute(1e-6); }

  const int rank;
  Engine& engine;
  std::optional<Error> failure;  // that ended the program
  bool has_ended = false;

 private:
  friend class SimJob;

  void start(const Program& program);
  void take_turn();
  void give_turn_back();
  bool is_ready() override { return (*done_)(); }
  void resume() override;

  sim::Simulation& simulation_;
  Communicators communicators_;
  coll::Collectives collectives_;
  WindowProtocol protocol_;
  std::vector<std::unique_ptr<Window>> windows_;

  const FunctionRef<bool>* done_ = nullptr;
  const FunctionRef<WaitCause>* cause_ = nullptr;
  bool is_abandoned_ = false;
  Turn own_turn_;
  Turn simulators_turn_;
  std::thread thread_;
};

class SimJob {
 public:
  explicit SimJob(const sim::Scenario& scenario);
  ~SimJob();

  // Runs the program on every rank, once. The result names each failure and each wait that never ends, and so
  // is empty if all went well.
  std::string run(SimProcess::Program program);

  sim::Simulation simulation;
  std::deque<SimProcess> processes;

 private:
  SimProcess::Program program_;
};

}  // namespace plait::rma
