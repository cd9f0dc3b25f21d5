#include "launcher/daemon/host_ranks.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/rank_text.hpp"

namespace plait {
namespace {

using Occasion = message::ProfileSoFar::Occasion;

std::optional<message::Failure> judge_end(int wait_status, PmiServer::Stage stage) {
  if (wait_status == 0 && stage == PmiServer::Stage::joined) {
    return message::Failure{1, "exited without calling MPI_Finalize or MPI_Session_finalize"};
  }
  if (wait_status == 0) return std::nullopt;
  // After MPI_Finalize nobody waits for this rank, and the others may still be writing their results.
  return message::Failure{.status = shell_status(wait_status),
                          .text = describe_end(wait_status),
                          .ends_job = stage != PmiServer::Stage::finalized || WIFSIGNALED(wait_status),
                          .is_exit_outside_mpi = stage != PmiServer::Stage::joined && WIFEXITED(wait_status)};
}

// For a daemon that has run out of them.
std::string descriptors_needed(std::size_t ranks, std::size_t started) {
  constexpr std::size_t for_each_rank = 4;
  constexpr std::size_t for_one_start = 8;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return fmt::format(
      ". The daemon keeps {} descriptors for each rank, so {} ranks need a hard limit of {}, and it is {}",
      for_each_rank, ranks, limit.rlim_max + for_each_rank * (ranks - started) + for_one_start,
      limit.rlim_max);
}

}  // namespace

HostRanks::HostRanks(EventLoop& loop, Children& children, StackReader& stacks, JobFacts job, HostPlan host,
                     SendMessage send)
    : loop_(loop),
      children_(children),
      stacks_(stacks),
      job_(std::move(job)),
      host_(std::move(host)),
      send_(std::move(send)),
      setup_(job_, host_, send_),
      pmi_(loop, job_, host_, send_),
      output_(loop, send_),
      stdin_ranks_(StdinRanks::of_job(job_.stdin_rank, job_.environment)),
      input_(loop, send_) {}

void HostRanks::start(const std::string& service_name, const rlimit& descriptor_limit) {
  const auto report = [this](int status, const char* cause) {
    const RankPlan& plan = host_.ranks[ranks_.size()];
    send_(message::Failure{
        status, fmt::format("cannot start {} as {}: {}", job_.programs[plan.program].arguments.front(),
                            name_rank(job_.number, plan.rank, host_.name), cause)});
  };
  try {
    while (ranks_.size() < host_.ranks.size())
      start_rank(static_cast<int>(ranks_.size()), service_name, descriptor_limit);
    message::Running running;
    for (Rank& rank : ranks_) {
      update_image(rank);
      running.ranks.push_back(rank.image);
    }
    send_(running);
  } catch (const StartError& error) {
    report(error.status, error.what());
  } catch (const Shortage& shortage) {
    const std::string need = errno == EMFILE ? descriptors_needed(host_.ranks.size(), ranks_.size()) : "";
    report(126, (shortage.what() + need).c_str());
  } catch (const Error& error) {
    report(126, error.what());
  }
}

void HostRanks::start_rank(int local_rank, const std::string& service_name, const rlimit& descriptor_limit) {
  const int number = host_.ranks[local_rank].rank;
  ChildChannel input = stdin_ranks_.contains(number) ? pipe_to_child() : ChildChannel{};
  if (!input.theirs) input.theirs.reset(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"));
  ChildChannel out = pipe_from_child();
  ChildChannel error = pipe_from_child();
  ChildChannel pmi = socket_to_child(SOCK_STREAM);
  ChildChannel reports = socket_to_child(SOCK_SEQPACKET);

  ProcessSpec spec = setup_.spec_of(local_rank);
  spec.streams = {input.theirs.get(), out.theirs.get(), error.theirs.get()};
  spec.inherited = {pmi.theirs.get(), reports.theirs.get()};
  spec.descriptor_limit = descriptor_limit;
  spec.environment[std::string(pmi_socket_variable)] = pmi_.socket_name();
  spec.environment[service_variable::socket] = service_name;
  spec.environment.erase(std::string(StdinRanks::variable));  // the rank may be another mpirun
  spec.environment["PMI_FD"] = std::to_string(pmi.theirs.get());
  spec.environment[ReportChannel::variable] = std::to_string(reports.theirs.get());
  pmi_.add(std::move(pmi.ours), spec.environment);
  const pid_t process =
      children_.start(spec, [this, local_rank](int status) { rank_reaped(local_rank, status); });

  ++running_;
  output_.add(number, process, std::move(out.ours), std::move(error.ours));
  if (input.ours) input_.add(std::move(input.ours));
  watch_reports(
      ranks_.emplace_back(Rank{number, RankProcess(process), ReportChannel(std::move(reports.ours))}));
}

// Returns whether it has changed.
bool HostRanks::update_image(Rank& rank) {
  const pid_t process = rank.process.process_to_debug();
  std::error_code has_ended;
  const RankImage image{rank.rank, process,
                        std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), has_ended)};
  return std::exchange(rank.image, image) != image;
}

std::vector<ProcessWatch::Outsider> HostRanks::ranks_outside_mpi() const {
  std::vector<ProcessWatch::Outsider> outsiders;
  if (job_.abi == AbiChoice::none) return outsiders;  // the user expects another MPI
  for (int local_rank = 0; local_rank < std::ssize(ranks_); ++local_rank) {
    const Rank& rank = ranks_[local_rank];
    if (!rank.process.wait_status() && pmi_.stage(local_rank) != PmiServer::Stage::joined)
      outsiders.push_back({rank.process.started(), name_rank(job_.number, rank.rank, host_.name)});
  }
  return outsiders;
}

void HostRanks::watch_reports(Rank& rank) {
  rank.reporting = loop_.when_readable(rank.reports.descriptor(), [this, &rank] { relay_reports(rank); });
}

void HostRanks::ask_for_reports() {
  for (Rank& rank : ranks_) rank.reports.send(ReportPacket::Kind::question);
}

void HostRanks::read_stacks() {
  for (const Rank& rank : ranks_) {
    if (!rank.process.wait_status()) stacks_.read(job_.number, rank.rank, rank.process.candidates());
  }
}

void HostRanks::relay_reports(Rank& rank) {
  // receive() may close the socket. It must leave the epoll set first, since a rank that is just starting may
  // still hold a copy, which would keep it there.
  rank.reporting.reset();
  while (auto packet = rank.reports.receive()) take_report(rank, *std::move(packet));
  if (rank.reports.descriptor() >= 0) watch_reports(rank);
}

void HostRanks::take_report(Rank& rank, ReportPacket packet) {
  const std::string& payload = packet.payload;
  switch (packet.kind) {
    case ReportPacket::Kind::answer:
      return send_(message::ReportAnswer{rank.rank, payload});
    case ReportPacket::Kind::collect:
      return send_(message::ReportWanted{rank.rank, payload});
    case ReportPacket::Kind::warning: {
      const std::size_t end_of_topic = payload.find('\n');
      return send_(message::Warning{payload.substr(0, end_of_topic), payload.substr(end_of_topic + 1)});
    }
    case ReportPacket::Kind::greeting: {
      const auto greeting = Decoder(payload).next<RankGreeting>();
      rank.owes_stack = greeting.reports_bad_accesses != 0;
      rank.process.started_mpi(greeting.process);
      if (update_image(rank)) send_(message::Running{{rank.image}});
      return;
    }
    case ReportPacket::Kind::crash: {
      const auto crash = Decoder(payload).next<Crash>();
      rank.owes_stack = false;
      return stacks_.name(job_.number, {rank.rank, crash, split(payload.substr(sizeof crash), "\n")});
    }
    case ReportPacket::Kind::profile:
      rank.profile = std::move(packet.attachment);
      return;
    case ReportPacket::Kind::question:
      return;
  }
}

void HostRanks::send_profile(const Rank& rank, Occasion occasion) const {
  if (!rank.profile) return;
  try {
    send_(message::ProfileSoFar{
        rank.rank, occasion,
        occasion == Occasion::finalized ? ProfileCopy() : LiveProfile::copy_from(rank.profile.get())});
  } catch (const Error& error) {
    send_(message::Note{fmt::format("{}: {}", name_rank(job_.number, rank.rank, host_.name), error.what())});
  }
}

// A program may take long to save its state after SIGTERM, and SIGKILL would then end mpirun too.
void HostRanks::signal(int number) const {
  for (const Rank& rank : ranks_) rank.process.signal(number);
  if (number != SIGTERM) return;
  for (const Rank& rank : ranks_) send_profile(rank, Occasion::terminating);
}

void HostRanks::take_call(const ServiceCall& call, pid_t caller) {
  const auto rank = std::ranges::find(ranks_, call.caller.rank, &Rank::rank);
  if (rank == ranks_.end()) return;
  if (call.matter == ServiceCall::Matter::last_words) {
    rank->last_words = call.last_words;
  } else if (job_.tolerates_faults) {
    const int local_rank = static_cast<int>(rank - ranks_.begin());
    rank->process.identify_mpi_process(loop_, caller,
                                       [this, local_rank] { wrapped_process_ended(local_rank); });
    // Its wrapper may have died while the call was on its way.
    if (rank->process.wait_status() && (rank->is_dead || rank->waiting)) rank->process.kill_remains();
  }
}

std::string HostRanks::describe(const Rank& rank, std::string_view end) const {
  const std::string name = name_rank(job_.number, rank.rank, host_.name);
  return rank.last_words.empty() ? fmt::format("{} {}", name, end)
                                 : fmt::format("{} has ended itself: {}", name, rank.last_words);
}

void HostRanks::rank_reaped(int local_rank, int wait_status) {
  Rank& rank = ranks_[local_rank];
  rank.process.reaped(wait_status);
  rank.waiting.reset();
  relay_reports(rank);
  output_.drain(local_rank);
  const PmiServer::Stage stage = pmi_.last_stage(local_rank);
  if (rank.owes_stack && WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGSEGV)
    send_(message::Crashed{rank.rank, {SIGSEGV}});
  send_profile(rank, stage == PmiServer::Stage::finalized ? Occasion::finalized : Occasion::ended);
  rank.profile.reset();
  if (auto failure = judge_end(wait_status, stage)) {
    failure->text = describe(rank, failure->text);
    failure->is_death =
        job_.tolerates_faults && (stage == PmiServer::Stage::joined || WIFSIGNALED(wait_status));
    if (failure->is_death) {
      rank.process.kill_remains();
      return report_once_stopped(local_rank, *failure, shell_status(wait_status));
    }
    send_(*failure);
  }
  report_end(local_rank, shell_status(wait_status));
}

void HostRanks::report_once_stopped(int local_rank, const message::Failure& failure, int status) {
  Rank& rank = ranks_[local_rank];
  if (!rank.process.has_stopped()) {
    rank.waiting = loop_.after(std::chrono::milliseconds(1), [this, local_rank, failure, status] {
      report_once_stopped(local_rank, failure, status);
    });
    return;
  }
  report_death(local_rank, failure.status, failure.text);
  send_(failure);
  report_end(local_rank, status);
}

// The others need not wait for the wrapper, though only its status can tell the cause.
void HostRanks::wrapped_process_ended(int local_rank) {
  Rank& rank = ranks_[local_rank];
  if (rank.process.wait_status() || pmi_.last_stage(local_rank) != PmiServer::Stage::joined) return;
  const std::string cause = describe(rank, "ended without calling MPI_Finalize");
  report_death(local_rank, 1, cause);
  rank.waiting = loop_.after(std::chrono::seconds(1),
                             [this, cause] { send_(message::Note{cause + "; its wrapper still runs"}); });
}

void HostRanks::report_death(int local_rank, int status, const std::string& cause) {
  Rank& rank = ranks_[local_rank];
  if (std::exchange(rank.is_dead, true)) return;
  send_(message::Died{rank.rank, status, cause});
  pmi_.excuse(local_rank);
}

void HostRanks::report_end(int local_rank, int status) {
  if (--running_ == 0) setup_.release_cores();
  send_(message::RankEnded{ranks_[local_rank].rank, status, pmi_.barriers_entered(local_rank)});
}

}  // namespace plait
