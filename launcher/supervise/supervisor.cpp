#include "launcher/supervise/supervisor.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "launcher/supervise/hosts.hpp"
#include "launcher/supervise/job_barrier.hpp"
#include "launcher/supervise/job_end.hpp"
#include "launcher/supervise/job_input.hpp"
#include "launcher/supervise/job_output.hpp"
#include "launcher/supervise/report_collector.hpp"

namespace plait {
namespace {

constexpr int timeout_status = 124;  // as timeout(1) has it

std::vector<int> signals_of_mpirun() {
  std::vector<int> signals = {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT};
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) signals.push_back(SIGHUP);  // else under nohup
  return signals;
}

class Supervisor {
 public:
  Supervisor(const JobPlan& job, const Settings& settings)
      : job_(job), settings_(settings), unpaid_output_(job.hosts.size()) {}

  int run() {
    guarded([this] { start(); });
    for (hosts_.dismiss_if_finished(); !hosts_.all_gone(); hosts_.dismiss_if_finished()) {
      guarded([this] { loop_.run_once(); });
      pay_for_output();
    }
    input_.reset();
    timeout_.reset();
    guarded([this] { output_.finish(); });
    if (!status_) end_.note_leftovers();
    if (job_.output.lists_statuses) end_.note_statuses();
    await_reader();
    return status_.value_or(0);
  }

 private:
  void guarded(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      end_job(1, error.what());
    }
  }

  void start() {
    hosts_.start();
    output_.open_files();
    input_.emplace(loop_, job_, [this](int host, const SealedMessage& piece) { hosts_.send(host, piece); });
    if (job_.timeout != Duration()) timeout_ = loop_.after(job_.timeout, [this] { time_out(); });
  }

  int host_of(int rank) const {
    const auto host = std::find_if(job_.hosts.begin(), job_.hosts.end(), [&](const HostPlan& candidate) {
      return std::any_of(candidate.ranks.begin(), candidate.ranks.end(),
                         [&](auto plan) { return plan.rank == rank; });
    });
    return static_cast<int>(host - job_.hosts.begin());
  }

  // The first cause alone is told: whatever fails later fails because of it.
  void end_job(int status, std::string_view cause) {
    if (std::exchange(ending_, true)) return;
    if (!status_) status_ = status;
    if (!cause.empty()) console_.note(cause);
    timeout_.reset();
    hosts_.stop();
  }

  void time_out() {
    if (end_.awaits_leftovers()) return end_.stop_waiting();
    if (!status_) status_ = timeout_status;
    reports_.collect(fmt::format("the job has run for {} s, which is its timeout", to_seconds(job_.timeout)),
                     [this] { end_job(timeout_status, ""); });
  }

  void handle(int, message::Failure& failure) {
    const OnBadStatus wish = job_.output.on_bad_status.value_or(OnBadStatus::end_job);
    if (failure.is_exit_outside_mpi && wish != OnBadStatus::end_job && !ending_) {
      if (!status_ && wish == OnBadStatus::run_on_and_fail) status_ = failure.status;
      console_.note(failure.text + "; the job goes on, as was asked");
    } else if (failure.ends_job) {
      end_job(failure.status, failure.text);
    } else if (!status_) {
      status_ = failure.status;
      console_.note(failure.text);
    }
  }

  void handle(int host, message::Output& output) {
    unpaid_output_[host] += output.bytes.size();
    owes_for_output_ |= unpaid_output_[host] >= output_window / 4;
    end_.output_arrived(output.bytes.size());
    guarded([&] { output_.take(output); });
  }

  void pay_for_output() {
    if (console_.is_behind() || !std::exchange(owes_for_output_, false)) return;
    for (int host = 0; host < std::ssize(unpaid_output_); ++host) {
      if (unpaid_output_[host] > 0)
        hosts_.send(host, SealedMessage(message::OutputTaken{std::exchange(unpaid_output_[host], 0)}));
    }
  }

  void handle(int, message::RankEnded& ended) {
    if (!first_ended_) first_ended_ = ended.rank;
    reports_.rank_ended(ended.rank);
    refuse_endless_barrier();
    end_.rank_ended(ended);
    if (end_.all_ranks_ended() && !ending_)
      end_.await_leftovers(status_ ? Duration() : settings_.child_timeout);
  }

  void handle(int host, message::LeftBehind& leftovers) { end_.left_behind(host, leftovers); }

  void handle(int, message::BarrierEntered&) {
    barrier_.enter();
    refuse_endless_barrier();
  }

  void refuse_endless_barrier() {
    if (ending_ || !first_ended_ || !barrier_.is_awaited()) return;
    end_job(1, fmt::format("rank {} on {} exited without calling MPI_Init, where other ranks wait for it",
                           *first_ended_, job_.hosts[host_of(*first_ended_)].name));
  }

  void handle(int, message::BarrierFilled& part) {
    guarded([&] {
      auto end = barrier_.fill(std::move(part));
      if (!end) return;
      reports_.job_started();
      hosts_.broadcast(*std::move(end));
    });
  }

  void handle(int host, message::InputTaken& taken) {
    if (input_) input_->taken(host, taken.bytes);
  }
  void handle(int host, message::InputClosed&) {
    if (input_) input_->closed(host);
  }
  void handle(int, message::Note& note) { console_.note(note.text); }
  void handle(int, message::Warning& warning) {
    // Ranks that are being ended lose their rails to each other.
    if (!ending_) console_.warn(warning.topic, warning.text);
  }
  void handle(int, message::ReportAnswer& answer) { reports_.take(answer); }
  void handle(int, message::ReportWanted& request) {
    if (!ending_) reports_.collect_for_rank(request, settings_.hang_timeout);
  }
  void handle(int, auto&) {}

  void take_signal(int signal) {
    if (signal == SIGQUIT) return reports_.collect("SIGQUIT has asked for a report");
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) return interrupt(signal);
    hosts_.broadcast(message::Signal{signal});
    if (signal == SIGTSTP) raise(SIGSTOP);
  }

  // The ranks decide what the first such signal means, as a single program would. A second ends the job.
  void interrupt(int signal) {
    const std::string cause = fmt::format("ending the job on signal {} ({})", signal, strsignal(signal));
    if (!interrupted_at_) {
      interrupted_at_ = Clock::now();
      if (hosts_.all_started() && !hosts_.all_gone() && !end_.all_ranks_ended())
        return hosts_.broadcast(message::Signal{signal});
    } else if (Clock::now() - *interrupted_at_ < std::chrono::milliseconds(100)) {
      return;  // timeout(1) sends each signal twice: to the process, and to its group
    }
    end_job(128 + signal, cause);
  }

  void console_failed(Stream stream, int error) {
    if (error == EPIPE) return end_job(128 + SIGPIPE, "");
    end_job(1, fmt::format("cannot write standard {}: {}", stream == Stream::out ? "output" : "error",
                           errno_text(error)));
  }

  // A slow reader gets the last line, unless a signal has asked for the end.
  void await_reader() {
    bool out_of_patience = false;
    const Subscription patience =
        loop_.every(std::chrono::seconds(1), [&] { out_of_patience = interrupted_at_.has_value(); });
    while (!console_.is_idle() && !out_of_patience) loop_.run_once();
  }

  const JobPlan& job_;
  const Settings& settings_;
  EventLoop loop_;
  SignalWatcher signals_{loop_, signals_of_mpirun(), [this](int signal) { take_signal(signal); }};
  Console console_{loop_, [this](Stream stream, int error) { console_failed(stream, error); }};
  Hosts hosts_{
      loop_,
      job_,
      settings_,
      {[this](int host, Message& message) { std::visit([&](auto& body) { handle(host, body); }, message); },
       [this](const std::string& explanation) { end_job(1, explanation); }}};
  JobOutput output_{loop_, console_, job_};
  std::optional<JobInput> input_;
  JobEnd end_{loop_, console_, job_, [this] { hosts_.broadcast(message::Stop{}); }};
  JobBarrier barrier_{job_.size, job_.hosts.size()};
  ReportCollector reports_{loop_, console_, job_,
                           [this](const Message& message) { hosts_.broadcast(message); }};
  std::vector<std::size_t> unpaid_output_;  // for each host: bytes taken that its daemon has not been told of
  bool owes_for_output_ = false;
  std::optional<int> first_ended_;
  std::optional<Instant> interrupted_at_;
  std::optional<int> status_;
  bool ending_ = false;
  Subscription timeout_;
};

}  // namespace

int supervise(const JobPlan& job, const Settings& settings) { return Supervisor(job, settings).run(); }

}  // namespace plait
