#include "launcher/daemon/daemon.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "launcher/control/timing.hpp"
#include "launcher/daemon/host_jobs.hpp"
#include "launcher/daemon/keeper.hpp"
#include "launcher/daemon/uplink.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/start/remote_shells.hpp"
#include "launcher/start/token_file.hpp"

namespace plait {
namespace {

class Daemon {
 public:
  Uplink& uplink() { return uplink_; }

  int run() {
    while (!over_) {
      loop_.run_once();
      if (jobs_) jobs_->settle();
    }
    // mpirun takes the closing of the link to mean that nothing is left here.
    if (jobs_) jobs_->signal(SIGKILL);
    kill_descendants();
    jobs_.reset();
    return 0;
  }

 private:
  void receive(Envelope& envelope) {
    try {
      std::visit([&](auto& body) { handle(envelope.job, body); }, envelope.message);
    } catch (const Error& error) {
      if (!jobs_) throw;
      uplink_.send(message::Failure{1, fmt::format("on {}: {}", name_, error.what())}, envelope.job);
    }
  }

  void handle(int, message::Facts& facts) { job_ = std::move(facts.job); }
  void handle(int, message::Dismiss&) { over_ = true; }

  void handle(int, message::Setup& setup) {
    if (!jobs_) open_host(setup);
    jobs_->start(std::exchange(job_, {}), std::move(setup.host));
  }

  // Only a host's first job can have branches.
  void open_host(const message::Setup& setup) {
    std::vector<std::string> already_shown;
    name_ = setup.host.name;
    const Settings settings = Settings::read(job_.environment, already_shown);
    uplink_.start_heartbeat(silence_limit(settings, job_.environment, job_.tolerates_faults),
                            job_.tolerates_faults);
    if (!setup.branches.empty()) {
      const Environment environment = environment_on_host(job_, setup.host);
      shells_.emplace(loop_, children_, uplink_.token(), environment, directory_on_host(job_, environment),
                      OpenSshDefaults(settings.connect_timeout, true),
                      [this](const RemoteStart& branch, const RemoteShells::End&) {
                        uplink_.send(message::BranchEnded{branch});
                      });
    }
    for (const RemoteStart& branch : setup.branches) shells_->run(branch);
    jobs_.emplace(loop_, children_, [this](const Message& message, int job) { uplink_.send(message, job); });
  }

  void handle(int job, auto& message) {
    if (jobs_) handle_for_host(job, message);
  }

  void handle_for_host(int, message::Signal& signal) {
    if (signal.number == SIGTSTP || signal.number == SIGCONT)
      uplink_.expect_silence(signal.number == SIGTSTP);
    jobs_->signal(signal.number);
  }
  void handle_for_host(int, message::ReportQuestion&) { jobs_->ask_for_reports(); }
  void handle_for_host(int, message::StackQuestion&) { jobs_->read_stacks(); }
  void handle_for_host(int, message::SpawnAnswer& answer) { jobs_->desk().tell(answer); }
  void handle_for_host(int, message::Deaths& deaths) { jobs_->desk().announce(deaths); }
  void handle_for_host(int, message::Stop&) { jobs_->stop(); }
  void handle_for_host(int job, auto& message) {
    if (HostRanks* ranks = jobs_->find(job)) handle_for_job(*ranks, message);
  }

  static void handle_for_job(HostRanks& ranks, message::Input& input) {
    ranks.feed_input(std::move(input.bytes));
  }
  static void handle_for_job(HostRanks& ranks, message::OutputTaken& taken) {
    ranks.output().grant(taken.bytes);
  }
  static void handle_for_job(HostRanks& ranks, message::BarrierEnded& end) { ranks.pmi().end_barrier(end); }
  static void handle_for_job(HostRanks& ranks, message::Cancel&) { ranks.signal(SIGKILL); }
  static void handle_for_job(HostRanks&, auto&) {}

  // A scheduler sends SIGTERM to the whole job at its time limit, and the ranks may need a while to save.
  void pass_signal_on(int signal) {
    if (signal == keeper_lost_signal || !jobs_) {
      over_ = true;
    } else {
      jobs_->signal(signal);
    }
  }

  EventLoop loop_;
  Uplink uplink_{loop_, {[this](Envelope& envelope) { receive(envelope); }, [this] { over_ = true; }}};
  Children children_{loop_};
  SignalWatcher signals_{
      loop_, {SIGINT, SIGTERM, SIGHUP, keeper_lost_signal}, [this](int signal) { pass_signal_on(signal); }};
  JobFacts job_;  // until its Setup comes
  std::string name_;
  std::optional<HostJobs> jobs_;
  std::optional<RemoteShells> shells_;
  bool over_ = false;
};

}  // namespace

void run_forked_daemon(FileDescriptor socket, const LinkKeys& keys) {
  run_with_keeper(
      [&] {
        fcntl(socket.get(), F_SETFL, O_NONBLOCK);
        Daemon daemon;
        daemon.uplink().attach(std::move(socket), keys);
        return daemon.run();
      },
      [&] { socket.reset(); });
}

void run_remote_daemon(DaemonCommand command) {
  if (command.label == DaemonCommand::slurm_label)
    command.label = value_of(current_environment(), "SLURMD_NODENAME");
  const Secret token = read_token(command.token_file);
  run_with_keeper(
      [&] {
        Daemon daemon;
        daemon.uplink().call(std::move(command), token);
        return daemon.run();
      },
      [] {});
}

}  // namespace plait
