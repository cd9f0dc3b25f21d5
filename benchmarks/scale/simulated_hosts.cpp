// Stands in for srun. It starts a real daemon for the first host, and plays the daemons of all others over
// real control connections. Their ranks are only made-up cards. They read the table of cards one after
// another, so that mpirun has to keep it for all, and every eighth loses its connection halfway.
#include <poll.h>
#include <sodium.h>
#include <sys/wait.h>

#include <algorithm>
#include <deque>
#include <sstream>
#include <thread>

#include "base/card_table.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "benchmarks/scale/process_costs.hpp"
#include "launcher/control/dial.hpp"
#include "launcher/start/daemon_command.hpp"
#include "launcher/start/token_file.hpp"
#include "launcher/system/pipes.hpp"
#include "runtime/card.hpp"

namespace plait {
namespace {

// As long as that of a rank with shared memory and three networks.
std::string made_up_card(const std::string& host, int rank) {
  const std::string key = "00000000-0000 f0000000 " + host;
  const std::string cpus = std::to_string(rank % 128);
  const std::string shm = fmt::format("{:042}", rank), tcp = fmt::format("{:080}", rank);
  return Card{.host_key = key, .host_name = host, .cpus = cpus, .transports = {{"shm", shm}, {"tcp", tcp}}}
      .write();
}

class SimulatedDaemon {
 public:
  SimulatedDaemon(const DaemonCommand& command, const Secret& token, std::string name)
      : command_(command), credentials_(token), name_(std::move(name)) {
    call();
    size_ = await<message::Facts>().job.size;
    ranks_ = await<message::Setup>().host.ranks;
  }

  void send(const Message& message) { link_->send(message); }

  void send_cards() {
    message::BarrierFilled filled;
    for (const RankPlan& plan : ranks_) filled.cards.push_back({plan.rank, made_up_card(name_, plan.rank)});
    send(message::BarrierAwaited{1});
    send(filled);
  }

  void await_bytes() const {
    pollfd readable{.fd = socket_, .events = POLLIN};
    poll(&readable, 1, -1);
  }

  // The old socket stays open and silent, as on a network that has failed.
  void lose_network() {
    loop_.run_once();
    if (!inbox_.empty()) fail("the table came whole before {} could lose its network", name_);
    silent_socket_.reset(dup(socket_));
    link_->detach();
    call();
  }

  std::string take_table() {
    std::string bytes = await<message::BarrierEnded>().card_table;
    const CardTable table(bytes, size_);
    for (const RankPlan& plan : ranks_) {
      if (table.card_of(plan.rank) != made_up_card(name_, plan.rank)) fail("the table has a wrong card");
    }
    send(message::BarrierFilled{});  // that of MPI_Finalize
    return bytes;
  }

  void end_ranks() {
    await<message::BarrierEnded>();
    for (const RankPlan& plan : ranks_) send(message::RankEnded{.rank = plan.rank, .barriers = 2});
    send(message::PartEnded{});
  }

  template <class Kind>
  Kind await() {
    for (;; inbox_.pop_front()) {
      while (inbox_.empty()) loop_.run_once();
      if (!std::holds_alternative<Kind>(inbox_.front())) continue;
      Kind message = std::get<Kind>(std::move(inbox_.front()));
      inbox_.pop_front();
      return message;
    }
  }

 private:
  void call() {
    std::optional<Connection> connection;
    const Dial dial(loop_, credentials_, name_, command_.addresses, std::chrono::minutes(5),
                    {[&](Connection made) { connection = std::move(made); },
                     [&](const auto&) { fail("{} cannot reach mpirun", name_); }});
    while (!connection) loop_.run_once();
    if (!link_) {
      link_.emplace(
          loop_, connection->keys,
          Link::Handlers{[this](Envelope& envelope) { inbox_.push_back(std::move(envelope.message)); },
                         [this](int error) { fail("{} has lost mpirun: {}", name_, errno_text(error)); }});
    }
    socket_ = connection->socket.get();
    link_->attach(std::move(connection->socket));
  }

  const DaemonCommand& command_;
  const Credentials credentials_;
  const std::string name_;
  EventLoop loop_;
  std::optional<Link> link_;
  int socket_ = -1;
  FileDescriptor silent_socket_;
  std::deque<Message> inbox_;
  int size_ = 0;
  std::vector<RankPlan> ranks_;
};

void start_real_daemon(char** command, const std::string& name, const Secret& token) {
  const ChildChannel input = pipe_to_child();
  write_all(input.ours.get(), token.hex() + '\n');
  if (checked(fork(), "start a daemon") != 0) return;
  dup2(input.theirs.get(), STDIN_FILENO);
  setenv("SLURMD_NODENAME", name.c_str(), 1);
  execv(command[0], command);
  _exit(127);
}

// What the kernel holds of the bytes that were sent from this port, in MiB.
double queued_at(std::uint16_t port) {
  double bytes = 0;
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream sockets(path);
    for (std::string line; std::getline(sockets, line);) {
      const std::vector<std::string> fields = split(line, " ");
      if (fields[1].ends_with(fmt::format(":{:04X}", port)))
        bytes += double(std::stoul(fields[4], nullptr, 16));
    }
  }
  return bytes / (1 << 20);
}

double processor_seconds_of(pid_t process) {
  double nanoseconds = 0;
  std::ifstream(fmt::format("/proc/{}/schedstat", process)) >> nanoseconds;
  return nanoseconds / 1e9;
}

void simulate(int argc, char** argv) {
  if (sodium_init() < 0) fail("cannot initialize libsodium");
  const std::vector<std::string> words(argv, argv + argc);
  const auto flag = std::ranges::find(words, DaemonCommand::flag);
  const auto list =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("--nodelist="); });
  if (flag == words.end() || list == words.end()) fail("only benchmarks/scale/measure can use this program");
  const DaemonCommand command = DaemonCommand::parse({flag + 1, words.end()});
  const std::vector<std::string> names = split(list->substr(list->find('=') + 1), ",");
  const Secret token = read_token("");
  const pid_t mpirun = getppid();

  start_real_daemon(argv + (flag - words.begin()) - 1, names.front(), token);
  std::deque<SimulatedDaemon> daemons;
  for (const std::string& name : std::span(names).subspan(1)) daemons.emplace_back(command, token, name);
  const double before_cards = memory_of(mpirun, "VmHWM:");
  for (SimulatedDaemon& daemon : daemons) daemon.send_cards();
  for (const SimulatedDaemon& daemon : daemons) daemon.await_bytes();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  const double queued = queued_at(command.addresses.front().port);
  const int descriptors = descriptors_of(mpirun);

  std::string table;
  int losses = 0;
  for (std::size_t index = 0; index < daemons.size(); ++index) {
    if (index % 8 == 0 && ++losses != 0) daemons[index].lose_network();
    std::string copy = daemons[index].take_table();
    if (index != 0 && copy != table) fail("two hosts have different tables");
    table = std::move(copy);
  }
  for (SimulatedDaemon& daemon : daemons) daemon.end_ranks();

  daemons.front().send(message::Note{
      fmt::format("{:.1f} MiB at most, {:.1f} MiB before the cards, {:.1f} MiB queued in the kernel, {} "
                  "descriptors, {:.2f} s of processor time\n"
                  "table: {:.2f} MiB, which {} simulated hosts have got, {} of them after losing a network",
                  memory_of(mpirun, "VmHWM:"), before_cards, queued, descriptors,
                  processor_seconds_of(mpirun), double(table.size()) / (1 << 20), daemons.size(), losses)});
  for (SimulatedDaemon& daemon : daemons) daemon.send(message::Finished{.jobs_seen = 1});
  for (; !daemons.empty(); daemons.pop_front()) daemons.front().await<message::Dismiss>();
  wait(nullptr);
}

}  // namespace
}  // namespace plait

int main(int argc, char** argv) try { plait::simulate(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "simulated_hosts: %s\n", error.what());
  return 1;
}
