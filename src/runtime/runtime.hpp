#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/engine.hpp"
#include "runtime/driver.hpp"
#include "runtime/loss_policy.hpp"

namespace plait {

class ProcessJob;

// One rank of a real job, from MPI_Init to MPI_Finalize. The constructor joins the job, or throws.
class Runtime {
 public:
  explicit Runtime(bool many_threads);
  ~Runtime();

  Engine& engine() { return engine_; }
  Driver& driver() { return driver_; }
  Job& job() { return engine_.job(); }
  int program_number() const;
  // Those with PLAIT_PROFILE or PLAIT_TRACE, which the programs of one job need not agree on.
  std::vector<int> profiled_ranks() const;

  // Until there is one, the loss of a peer ends the job. It must outlive this object.
  void set_loss_policy(const LossPolicy& policy);

  // Info keys that describe the rails to each peer. Call it inside a Guard.
  std::vector<std::pair<std::string, std::string>> rail_info() const;

  // Progresses until every rank has called it, which delivers all that any rank still waits for, and closes
  // the transports. Call it outside any Guard.
  void finalize();

  // Prints the message, if any, with this rank and its host, and ends the whole job. Any thread may call it.
  [[noreturn]] void abort(int exit_code, std::string_view message);

 private:
  DriverOptions start(bool many_threads);
  void connect_to_all();
  void end_job_if_hopeless(Instant waiting_since);
  void await_all_ranks();
  void drain();
  void pass_barrier();

  std::unique_ptr<ProcessJob> job_;
  Engine engine_;
  Driver driver_;
};

}  // namespace plait
