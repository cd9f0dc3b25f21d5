#include "launcher/supervise/supervisor.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "launcher/supervise/crash_collector.hpp"
#include "launcher/supervise/job_end.hpp"
#include "launcher/supervise/outcome.hpp"
#include "launcher/supervise/owner.hpp"
#include "launcher/supervise/process_table.hpp"
#include "launcher/supervise/profile_collector.hpp"
#include "launcher/supervise/spawns.hpp"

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
  Supervisor(const JobPlan& first_job, CommandLine line, const Settings& settings)
      : first_job_(first_job),
        settings_(settings),
        spawns_(around_, jobs_, std::move(line), first_job, settings.child_timeout,
                {[this](int host, const message::SpawnAnswer& news) { answer(host, news); },
                 [this](const message::Failure& failure) { outcome_.judge(failure); }}) {}

  int run(std::optional<pid_t> owner) {
    guarded([&] { start(owner); });
    for (settle(); !hosts_.all_gone(); settle()) guarded([this] { loop_.run_once(); });
    timeout_.reset();
    for (auto& [number, job] : jobs_) job.finish();
    crashes_.print();
    for (profiles_.finish(); profiles_.is_busy();) loop_.run_once();
    if (!outcome_.has_failed()) end_.note_leftovers();
    for (const auto& [number, job] : jobs_) job.note_statuses();
    await_reader();
    if (owner_ && outcome_.is_ending()) owner_->end();
    if (owner_) owner_->tell_status(outcome_.status());
    return outcome_.status();
  }

 private:
  void guarded(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      outcome_.end_jobs(1, error.what());
    }
  }

  void start(std::optional<pid_t> owner) {
    if (owner) {
      const auto from_owner = [this](const Message& message) {
        Envelope envelope{message};
        receive(Spawns::owners_host, envelope);
      };
      owner_.emplace(loop_, *owner, from_owner, [this] { owner_died(); });
    } else {
      jobs_.try_emplace(0, around_, first_job_, 0).first->second.start();
    }
    if (first_job_.timeout != Duration() && !outcome_.is_ending())
      timeout_ = loop_.after(first_job_.timeout, [this] { time_out(); });
  }

  // Runs between events. The first job stays to the end.
  void settle() {
    for (auto entry = jobs_.begin(); entry != jobs_.end();) {
      auto& [number, job] = *entry;
      job.pay_for_output();
      if (number > 0 && job.is_over()) {
        job.finish();
        job.note_statuses();
        entry = jobs_.erase(entry);
      } else {
        ++entry;
      }
    }
    if (outcome_.is_ending()) return hosts_.dismiss_if_finished();
    if (anything_runs()) return;
    spawns_.close();
    end_.await_leftovers(outcome_.has_failed() ? Duration() : settings_.child_timeout);
    hosts_.dismiss_if_finished();
  }

  bool has_running_ranks() const {
    return std::ranges::any_of(jobs_, [](const auto& entry) { return entry.second.has_running_ranks(); });
  }
  bool anything_runs() const { return has_running_ranks() || (owner_ && owner_->may_spawn()); }

  void stop_jobs() {
    timeout_.reset();
    spawns_.close();
    hosts_.stop();
  }

  void time_out() {
    if (end_.awaits_leftovers()) return end_.stop_waiting();
    outcome_.set_status(timeout_status);
    reports_.collect(
        fmt::format("the job has run for {} s, which is its timeout", to_seconds(first_job_.timeout)),
        [this] { outcome_.end_jobs(timeout_status, ""); });
  }

  void owner_died() {
    outcome_.end_jobs(1,
                      has_running_ranks()
                          ? "ending the spawned ranks, since their parent has ended without waiting for them"
                          : "");
  }

  void receive(int host, Envelope& envelope) {
    std::visit([&](auto& body) { handle(host, envelope.job, body); }, envelope.message);
    if (const auto job = jobs_.find(envelope.job); job != jobs_.end())
      job->second.receive(host, envelope.message);
    if (std::holds_alternative<message::RankEnded>(envelope.message)) spawns_.slots_freed();
  }

  void handle(int, int, message::Output& output) { end_.output_arrived(output.bytes.size()); }
  void handle(int host, int, message::LeftBehind& leftovers) {
    end_.left_behind(hosts_.plan_of(host).name, leftovers);
  }
  void handle(int host, int, message::SpawnWanted& request) { spawns_.take(host, std::move(request)); }
  void handle(int host, int, message::SpawnLineClosed& closing) { spawns_.line_closed(host, closing); }
  void handle(int, int, message::Note& note) { console_.note(note.text); }
  void handle(int, int, message::Warning& warning) {
    // Ranks that are being ended lose their rails to each other.
    if (!outcome_.is_ending()) console_.warn(warning.topic, warning.text, warning.is_said_once);
  }
  void handle(int, int job, message::ReportAnswer& answer) { reports_.take(job, answer); }
  void handle(int, int job, message::StackAnswer& answer) { reports_.take(job, std::move(answer)); }
  void handle(int host, int job, message::Crashed& crash) {
    crashes_.take({job, hosts_.plan_of(host).name, std::move(crash)});
  }
  void handle(int, int job, message::ProfileSoFar& profile) { profiles_.take(job, std::move(profile)); }
  void handle(int, int job, message::ReportWanted& request) {
    if (!outcome_.is_ending()) reports_.collect_for_rank(job, request, settings_.hang_timeout);
  }
  void handle(int host, int job, message::Running& running) {
    if (job == 0) process_table_.note(hosts_.plan_of(host).name, std::move(running));
  }
  void handle(int, int job, message::BarrierFilled&) {
    if (job == 0) process_table_.host_waits();
  }
  void handle(int, int, auto&) {}

  void answer(int host, const message::SpawnAnswer& news) {
    if (host != Spawns::owners_host) return hosts_.send(host, SealedMessage(news));
    if (owner_) owner_->desk().tell(news);
  }

  void host_lost(int host, const std::string& explanation) {
    for (auto& [number, job] : jobs_) job.host_lost(host, explanation);
    spawns_.host_lost(host);
  }

  void job_failed(const Job& job, const message::Failure& failure) {
    if (!spawns_.take_failure(job, failure)) outcome_.judge(failure);
    if (job.has_survivor()) outcome_.rank_survived();
  }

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
      outcome_.interrupted_by(signal);
      if (hosts_.all_started() && !hosts_.all_gone() && anything_runs())
        return hosts_.broadcast(message::Signal{signal});
    } else if (Clock::now() - *interrupted_at_ < std::chrono::milliseconds(100)) {
      return;  // timeout(1) sends each signal twice: to the process, and to its group
    }
    outcome_.end_jobs(128 + signal, cause);
  }

  void console_failed(Stream stream, int error) {
    if (error == EPIPE) return outcome_.end_jobs(128 + SIGPIPE, "");
    outcome_.end_jobs(1, fmt::format("cannot write standard {}: {}",
                                     stream == Stream::out ? "output" : "error", errno_text(error)));
  }

  // A slow reader gets the last line, unless a signal has asked for the end.
  void await_reader() {
    bool out_of_patience = false;
    const Subscription patience =
        loop_.every(std::chrono::seconds(1), [&] { out_of_patience = interrupted_at_.has_value(); });
    while (!console_.is_idle() && !out_of_patience) loop_.run_once();
  }

  const JobPlan& first_job_;
  const Settings& settings_;
  EventLoop loop_;
  SignalWatcher signals_{loop_, signals_of_mpirun(), [this](int signal) { take_signal(signal); }};
  Console console_{loop_, [this](Stream stream, int error) { console_failed(stream, error); }};
  Outcome outcome_{console_, first_job_.output, [this] { stop_jobs(); }};
  Hosts hosts_{loop_,
               first_job_,
               settings_,
               {[this](int host, Envelope& envelope) { receive(host, envelope); },
                [this](int host, const std::string& explanation) { host_lost(host, explanation); }}};
  JobEnd end_{loop_, console_, [this] { hosts_.broadcast(message::Stop{}); }};
  ReportCollector reports_{loop_, console_, [this](const Message& message) { hosts_.broadcast(message); }};
  CrashCollector crashes_{loop_, console_, outcome_};
  ProfileCollector profiles_{loop_, console_, outcome_};
  const Job::Surroundings around_{
      .loop = loop_,
      .console = console_,
      .hosts = hosts_,
      .reports = reports_,
      .started = [this](const Job& job) { spawns_.job_started(job); },
      .failed = [this](const Job& job, const message::Failure& failure) { job_failed(job, failure); },
      .died =
          [this](const message::Deaths& news) {
            if (!outcome_.is_ending()) hosts_.announce(news);
          },
      .rank_exited =
          [this](const Job& job, const std::string& rank) {
            outcome_.rank_survived();
            spawns_.rank_exited(job, rank);
          }};
  ProcessTable process_table_{first_job_};
  Jobs jobs_;
  Spawns spawns_;
  std::optional<Owner> owner_;
  std::optional<Instant> interrupted_at_;
  Subscription timeout_;
};

}  // namespace

int supervise(const JobPlan& job, CommandLine line, const Settings& settings, std::optional<pid_t> owner) {
  return Supervisor(job, std::move(line), settings).run(owner);
}

}  // namespace plait
