#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "comm/group.hpp"
#include "engine/engine.hpp"
#include "runtime/driver.hpp"
#include "runtime/loss_policy.hpp"

namespace plait {

class DeathNews;
class PartingProtocol;
class ProcessJob;
class StayingProtocol;

// One rank of a real job. It begins with MPI_Init or the first session. In a job without sessions it ends
// with MPI_Finalize, and in any other when the process exits.
//
// Call these inside a Guard, unless they say otherwise.
class Runtime {
 public:
  // Joins the job and starts the transports, or throws. It waits for no other rank.
  explicit Runtime(bool many_threads);
  ~Runtime();

  Engine& engine() { return engine_; }
  Driver& driver() { return driver_; }
  Job& job() { return engine_.job(); }
  ProcessJob& process_job() { return *job_; }
  int program_number() const;
  // Those with PLAIT_PROFILE or PLAIT_TRACE, which the programs of one job need not agree on.
  std::vector<int> profiled_ranks() const;

  // Until there is one, the loss of a peer ends the job. It must outlive this object.
  void set_loss_policy(const LossPolicy& policy);

  // Info keys that describe the rails to each peer.
  std::vector<std::pair<std::string, std::string>> rail_info() const;

  // --- The start

  void publish_card();
  // Returns once every rank has published its card. Until then this rank can talk only to itself, and its
  // address book knows no other.
  void complete_exchange();
  // For MPI_Init, which all ranks call.
  void begin_world_model();

  // --- MPI_Finalize

  // Progresses until every rank has called it, which delivers all that any rank still waits for.
  void meet_all_ranks();
  // From then on: whether some rank uses sessions. If none does, all must call `close`.
  bool must_stay() const;
  // Outside any Guard.
  void close();

  // --- Sessions

  // Any thread may call these two, outside a Guard too.
  void expect_sessions() { has_sessions_ = true; }
  bool has_sessions() const { return has_sessions_; }
  // Whether the peer's process has exited in good order.
  bool is_gone(int peer) const;
  // Once nothing is open. Until `resume`, the process may exit without harm to any other.
  void pause();
  void resume();
  // For each new communicator of a session.
  void expect_traffic_with(const Group& peers);
  // After a pause, outside any Guard.
  void close_at_exit();

  // Prints the message, if any, with this rank and its host, and ends the whole job. Any thread may call it.
  [[noreturn]] void abort(int exit_code, std::string_view message);

 private:
  void await_cards();
  void connect_to_all();
  void end_job_if_hopeless(Instant waiting_since);
  void wait_to_finish(FunctionRef<bool> done);
  void wait_for_launcher(FunctionRef<bool> done);
  void await_all_ranks();
  void pass_barrier();
  void await_late_ranks();
  void report_rails();

  std::unique_ptr<ProcessJob> job_;
  Engine engine_;
  std::unique_ptr<PartingProtocol> parting_;
  std::unique_ptr<StayingProtocol> staying_;
  std::unique_ptr<DeathNews> deaths_;  // null unless faults are tolerated
  Driver driver_;
  std::atomic<bool> has_sessions_ = false;
};

}  // namespace plait
