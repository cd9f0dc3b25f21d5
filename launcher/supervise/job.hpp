#pragma once

#include "launcher/plan/spawn/spawn_planner.hpp"
#include "launcher/supervise/hosts.hpp"
#include "launcher/supervise/job_barrier.hpp"
#include "launcher/supervise/job_input.hpp"
#include "launcher/supervise/job_output.hpp"
#include "launcher/supervise/report_collector.hpp"

namespace plait {

// One MPI_COMM_WORLD, from the start of its ranks until the last of their output.
class Job {
 public:
  // What all of mpirun's jobs share.
  struct Surroundings {
    EventLoop& loop;
    Console& console;
    Hosts& hosts;
    ReportCollector& reports;
    std::function<void(const Job&)> started;  // all ranks have given their cards
    // `is_death` is set only if the job can outlive it.
    std::function<void(const Job&, const message::Failure&)> failed;
    std::function<void(const message::Deaths&)> died;
    std::function<void(const Job&, const std::string& rank)> rank_exited;  // and has not died
  };

  // `parent` is the number of the job that has spawned it.
  Job(const Surroundings& around, JobPlan plan, int parent);
  Job(const Job&) = delete;
  ~Job() { around_.reports.remove_job(plan_.number); }

  const JobPlan& plan() const { return plan_; }
  int parent() const { return parent_; }
  bool has_running_ranks() const { return running_ > 0; }
  bool has_survivor() const { return has_survivor_; }
  bool is_over() const { return open_parts_ == 0; }
  // No value if there is no such rank.
  std::optional<Spawner> spawner_at(std::int64_t rank) const;
  void count_slots(HostStates& states, bool is_lasting) const;

  void start();
  void receive(int host, Message& message);
  void host_lost(int host, const std::string& explanation);
  // Kills its ranks. What fails from now on is no failure.
  void cancel();
  // Lets the daemons send more, unless the console is behind.
  void pay_for_output();
  // Passes on the last output.
  void finish();
  // If the user has asked for them.
  void note_statuses() const;

 private:
  // The ranks of one host.
  struct Part {
    int host = 0;
    std::size_t living = 0;
    std::size_t in_slots = 0;       // neither dead nor ended
    std::size_t unpaid_output = 0;  // bytes taken that the daemon has not been told of
    bool has_filled_barrier = false;
    bool has_ended = false;
  };
  struct Rank {
    std::size_t part = 0;
    int program = 0;
    bool is_dead = false;
    bool has_ended = false;
    std::optional<int> status;
  };

  void guarded(const std::function<void()>& step);
  void report_failure(message::Failure failure);
  void send_to_parts(const Message& message);
  std::string name_of(int rank) const;
  Death mark_dead(int rank, std::string cause);
  void mark_ended(int rank);
  void end_part(std::size_t part);
  void fill_barrier(Part& part, message::BarrierFilled filled);
  void notice_another_mpi() const;
  void excuse_dead_parts();
  void refuse_endless_barrier();

  void handle(std::size_t part, message::Failure& failure);
  void handle(std::size_t part, message::Died& death);
  void handle(std::size_t part, message::RankEnded& ended);
  void handle(std::size_t part, message::PartEnded&);
  void handle(std::size_t part, message::Output& output);
  void handle(std::size_t part, message::BarrierAwaited& awaited);
  void handle(std::size_t part, message::BarrierFilled& filled);
  void handle(std::size_t part, message::InputTaken& taken);
  void handle(std::size_t part, message::InputClosed&);
  void handle(std::size_t, auto&) {}

  const Surroundings& around_;
  const JobPlan plan_;
  const int parent_;
  std::vector<Part> parts_;  // as the plan's hosts
  std::map<int, std::size_t> part_of_host_;
  std::vector<Rank> ranks_;
  std::size_t running_;
  std::size_t open_parts_;
  JobOutput output_{around_.loop, around_.console, plan_};
  std::optional<JobInput> input_;
  JobBarrier barrier_{plan_.size, plan_.hosts.size()};
  std::size_t parts_filled_ = 0;
  bool owes_for_output_ = false;
  bool has_started_ = false;
  bool has_survivor_ = false;
  bool has_failed_to_start_ = false;
  bool is_cancelled_ = false;
};

using Jobs = std::map<int, Job>;  // by number

}  // namespace plait
