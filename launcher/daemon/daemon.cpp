#include "launcher/daemon/daemon.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "launcher/daemon/host_ranks.hpp"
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
      if (ranks_) ranks_->finish_if_done();
    }
    // mpirun takes the closing of the link to mean that nothing is left here.
    kill_descendants();
    ranks_.reset();
    return 0;
  }

 private:
  void receive(Message& message) {
    try {
      if (ranks_ || std::holds_alternative<message::Facts>(message) ||
          std::holds_alternative<message::Setup>(message)) {
        std::visit([this](auto& body) { handle(body); }, message);
      }
    } catch (const Error& error) {
      send_(message::Failure{1, fmt::format("on {}: {}", name_, error.what())});
      if (!ranks_) send_(message::Finished{});
    }
    if (std::holds_alternative<message::Dismiss>(message)) over_ = true;
  }

  void handle(message::Facts& facts) { job_ = std::move(facts.job); }

  void handle(message::Setup& setup) {
    std::vector<std::string> already_shown;
    name_ = setup.host.name;
    const Settings settings = Settings::read(job_.environment, already_shown);
    uplink_.start_heartbeat(settings.host_timeout);
    ranks_.emplace(loop_, children_, std::move(job_), std::move(setup.host), send_);
    if (!setup.branches.empty()) {
      shells_.emplace(loop_, children_, uplink_.token(), ranks_->setup().environment(),
                      ranks_->setup().directory(), OpenSshDefaults(settings.connect_timeout, true),
                      [this](const RemoteStart& branch, const RemoteShells::End&) {
                        send_(message::BranchEnded{branch});
                      });
    }
    for (const RemoteStart& branch : setup.branches) shells_->run(branch);
    ranks_->start();
  }

  void handle(message::Signal& signal) {
    if (signal.number == SIGTSTP || signal.number == SIGCONT)
      uplink_.expect_silence(signal.number == SIGTSTP);
    ranks_->signal(signal.number);
  }

  void handle(message::Input& input) { ranks_->feed_input(std::move(input.bytes)); }
  void handle(message::OutputTaken& taken) { ranks_->output().grant(taken.bytes); }
  void handle(message::BarrierEnded& end) { ranks_->pmi().end_barrier(end); }
  void handle(message::ReportQuestion&) { ranks_->ask_for_reports(); }
  void handle(message::Stop&) { ranks_->stop(); }
  void handle(auto&) {}

  // A scheduler sends SIGTERM to the whole job at its time limit, and the ranks may need a while to save.
  void pass_signal_on(int signal) {
    if (signal == keeper_lost_signal || !ranks_) {
      over_ = true;
    } else {
      ranks_->signal(signal);
    }
  }

  EventLoop loop_;
  Uplink uplink_{loop_, {[this](Message& message) { receive(message); }, [this] { over_ = true; }}};
  SendMessage send_ = [this](const Message& message) { uplink_.send(message); };
  Children children_{loop_};
  SignalWatcher signals_{
      loop_, {SIGINT, SIGTERM, SIGHUP, keeper_lost_signal}, [this](int signal) { pass_signal_on(signal); }};
  JobFacts job_;  // until the ranks take it
  std::string name_;
  std::optional<HostRanks> ranks_;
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
