#include "runtime/runtime.hpp"

#include <poll.h>

#include <list>

#include "base/text.hpp"
#include "comm/context.hpp"
#include "runtime/death_news.hpp"
#include "runtime/parting.hpp"
#include "runtime/process_job.hpp"
#include "runtime/rail_report.hpp"
#include "runtime/staying.hpp"
#include "runtime/transport_start.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

// After a peer was lost, others may wait for ever for what was sent to it.
constexpr Duration longest_finalize_after_loss = 5s;

// Ends the sleep of whichever thread waits for all, when a descriptor turns readable.
class DescriptorWatch final : Waiter {
 public:
  DescriptorWatch(Engine& engine, int descriptor) : descriptor_(descriptor) { engine.watch(*this); }

 private:
  void resume() override {}
  bool is_ready() override { return false; }
  void before_sleep(Wakeups& wakeups) override { wakeups.watch(descriptor_, POLLIN); }

  const int descriptor_;
};

void start_own_transports(ProcessJob& job, Engine& engine) {
  Domain& domain = engine.peers().own_domain();
  domain.is_open = false;
  std::list<std::string> texts;
  job.write_card(start_transports(engine, domain, job.may_span_hosts(), PeerWatch::by_launcher, texts));
}

bool is_first_to_fail(const ProcessJob& job, const Card::TransportEntry& failed) {
  for (int rank = 0; rank < job.rank(); ++rank) {
    for (const Card::TransportEntry& entry : job.cards().card_of(rank).transports) {
      if (entry.name == failed.name && entry.address.empty()) return false;
    }
  }
  return true;
}

// One rank speaks for all on which a transport did not start.
void report_failed_transports(ProcessJob& job, const Engine& engine) {
  std::vector<std::string> running;
  for (const auto& attachment : engine.attachments()) running.push_back(attachment->carrier.name);
  for (const Card::TransportEntry& entry : job.cards().card_of(job.rank()).transports) {
    if (!entry.address.empty()) continue;
    const std::string cause = fmt::format("the {} transport cannot start: {}", entry.name, entry.failure);
    if (running.empty() && job.size() > 1) fail("{}; PLAIT_TRANSPORTS leaves no other", cause);
    // An EFA card shows as an RDMA device, but has no connections of the kind that verbs needs.
    const bool is_expected =
        entry.name == "verbs" && job.settings().transports.empty() && std::ranges::count(running, "efa") > 0;
    if (is_expected || !is_first_to_fail(job, entry)) continue;
    job.warn(running.empty() ? cause : fmt::format("{}; going on with {}", cause, join(running, ", ")));
  }
}

}  // namespace

Runtime::Runtime(bool many_threads)
    : job_(std::make_unique<ProcessJob>()),
      engine_(*job_),
      parting_(std::make_unique<PartingProtocol>(engine_)),
      staying_(std::make_unique<StayingProtocol>(engine_)),
      driver_(engine_, {.many_threads = many_threads,
                        .progress_thread = job_->settings().progress_threads != 0,
                        .membarrier = job_->has_membarrier()}) {
  job_->driver = &driver_;
  try {
    start_own_transports(*job_, engine_);
  } catch (const std::exception& error) {
    abort(1, error.what());
  }
}

Runtime::~Runtime() = default;

void Runtime::publish_card() try { job_->publish_card(); } catch (const std::exception& error) {
  abort(1, error.what());
}

// Plait's mpirun ends the job if a rank has exited without its card. Another launcher may say nothing.
void Runtime::await_cards() {
  Bootstrap& bootstrap = job_->bootstrap();
  const Duration patience = job_->settings().connect_timeout;
  Instant time_to_warn =
      has_sessions_ && !bootstrap.is_own_mpirun() ? Clock::now() + patience : Instant::max();
  wait_for_launcher([&] {
    if (bootstrap.has_all_cards()) return true;
    if (Clock::now() < time_to_warn) return false;
    time_to_warn = Instant::max();
    job_->warn(fmt::format(
        "it has waited {:g} s for every rank of the job to begin a session or call MPI_Init. If one has "
        "exited without, the wait will not end; Plait's mpirun would end the job then",
        to_seconds(patience)));
    return false;
  });
}

void Runtime::complete_exchange() try {
  const CardBook& cards = job_->cards();
  if (!cards.is_complete()) await_cards();
  if (cards.is_complete()) return;  // another thread may have come first
  job_->read_cards();
  report_failed_transports(*job_, engine_);
  engine_.open(engine_.peers().own_domain());
  driver_.adapt_to_host({.crowded = cards.is_crowded(job_->rank()),
                         .short_of_quota = job_->is_short_of_quota(),
                         .fence_for_peers = cards.neighbours().size() > 1 && cards.sleepers_fence_for_all()});
  if (job_->settings().verbose > 0 && job_->rank() == 0)
    job_->reporter().say({}, describe_job(engine_, cards.host_count()));
  if (job_->launcher().tolerates_faults())
    deaths_ = std::make_unique<DeathNews>(engine_, job_->launcher(), job_->reporter());
  // A connection that nobody accepts looks like one that a firewall drops, once the backlog is full. And
  // after a death, the others may need this rank to recover.
  if (deaths_ || (job_->size() > 1 && (cards.host_count() > 1 || !cards.shares_memory(job_->rank()))))
    driver_.watch_rails_from_now();
} catch (const std::exception& error) {
  abort(1, error.what());
}

void Runtime::begin_world_model() {
  complete_exchange();
  parting_->come_back_to([](int /*peer*/) { return true; });
  if (job_->settings().connect_at_init) connect_to_all();
}

void Runtime::connect_to_all() {
  for (int rank = 0; rank < job_->size(); ++rank) engine_.peers().reach(rank);
  for (int rank = 0; rank < job_->size(); ++rank) {
    const Peer& peer = *engine_.peers().find(rank);
    driver_.wait_until(
        [&] { return rank == job_->rank() || peer.frame_rail() != nullptr || peer.is_lost(); });
  }
  // A peer's last step of a handshake may still need this rank.
  pass_barrier();
}

int Runtime::program_number() const { return job_->bootstrap().program_number(); }
void Runtime::set_loss_policy(const LossPolicy& policy) { job_->loss_policy = &policy; }
std::vector<std::pair<std::string, std::string>> Runtime::rail_info() const { return rails_as_info(engine_); }

std::vector<int> Runtime::profiled_ranks() const {
  std::vector<int> ranks;
  for (int rank = 0; rank < job_->size(); ++rank) {
    if (job_->cards().card_of(rank).is_profiled) ranks.push_back(rank);
  }
  return ranks;
}

void Runtime::end_job_if_hopeless(Instant waiting_since) {
  if (job_->has_lost_a_peer() && Clock::now() - waiting_since > longest_finalize_after_loss)
    abort(1, "the job cannot finish, since this rank lost a peer");
}

void Runtime::wait_to_finish(FunctionRef<bool> done) {
  driver_.wait_until([&, began = Clock::now()] {
    end_job_if_hopeless(began);
    return done();
  });
}

// With sessions, other threads may be in MPI meanwhile.
void Runtime::wait_for_launcher(FunctionRef<bool> done) {
  const int descriptor = job_->bootstrap().descriptor();
  const auto has_answered = [&] {
    try {
      return done();
    } catch (const std::exception& error) {
      abort(1, error.what());
    }
  };
  if (!has_sessions_) return driver_.wait_for_outsider(descriptor, has_answered);
  const DescriptorWatch watch(engine_, descriptor);
  driver_.wait_until(has_answered);
}

void Runtime::pass_barrier() {
  job_->bootstrap().begin_barrier();
  wait_for_launcher([this, began = Clock::now()] {
    end_job_if_hopeless(began);
    return job_->bootstrap().barrier_ended();
  });
}

// A barrier of messages, up and down a binomial tree, so that all ranks enter the launcher's together.
void Runtime::await_all_ranks() {
  constexpr Context context = ContextSource::world + Context(Traffic::reports);
  constexpr int tag = 1;  // the profile has 0
  const int rank = job_->rank();
  const auto complete = [this](Request* request) {
    if (request == nullptr) return;
    wait_to_finish([request] { return request->done(); });
    engine_.release(*request);
  };
  const auto tell = [&](int peer) { complete(engine_.send(peer, {context, rank, tag}, {})); };
  const auto hear = [&](int peer) { complete(&engine_.receive(peer, {context, peer, tag}, {})); };

  int distance = 1;
  for (; distance < job_->size() && (rank & distance) == 0; distance *= 2) {
    if (rank + distance < job_->size()) hear(rank + distance);
  }
  if (rank != 0) {
    tell(rank - distance);
    hear(rank - distance);
  }
  for (distance /= 2; distance > 0; distance /= 2) {
    if (rank + distance < job_->size()) tell(rank + distance);
  }
}

void Runtime::meet_all_ranks() {
  if (has_sessions_) job_->bootstrap().announce_barrier();
  if (job_->bootstrap().barrier_has_time_limit() && job_->cards().host_count() > 1) await_all_ranks();
  if (has_sessions_) staying_->ask_all_to_stay();
  engine_.drain().begin();
  wait_to_finish([this] { return engine_.drain().is_drained() && staying_->has_all_answers(); });
  if constexpr (checks_invariants) engine_.check_invariants();
  pass_barrier();
  engine_.drain().end();
}

bool Runtime::must_stay() const { return staying_->must_stay(); }

void Runtime::report_rails() {
  const int verbose = job_->settings().verbose;
  if (verbose > 1 || (verbose == 1 && job_->rank() == 0)) {
    for (const std::string& line : describe_rails(engine_, verbose > 1)) job_->reporter().say({}, line);
  }
}

void Runtime::close() {
  driver_.stop_progress_thread();
  const Driver::Guard guard(driver_);
  report_rails();
  driver_.wait_for_outsider(-1, [&] { return engine_.shut_down(); });
  job_->launcher_link().close_unless_needed();
}

bool Runtime::is_gone(int peer) const { return parting_->is_gone(peer); }

void Runtime::pause() {
  parting_->say_farewell();
  wait_to_finish([this] { return parting_->may_exit(); });
  job_->launcher_link().pause();
}

void Runtime::resume() { job_->launcher_link().resume(); }

void Runtime::expect_traffic_with(const Group& peers) {
  parting_->come_back_to([&](int peer) { return peers.contains(peer); });
}

// The peers have all that they need, so nothing waits for the transports to close.
void Runtime::close_at_exit() {
  driver_.stop_progress_thread();
  const Driver::Guard guard(driver_);
  if (!job_->cards().is_complete()) return await_late_ranks();
  report_rails();
  parting_->announce_exit();
  engine_.shut_down();
}

// Under another launcher the card went into a barrier, and Hydra ends the job if it cannot tell a rank of the
// barrier's end. But the others may never start MPI.
void Runtime::await_late_ranks() {
  Bootstrap& bootstrap = job_->bootstrap();
  if (bootstrap.is_own_mpirun()) return;
  const Duration patience = job_->settings().connect_timeout;
  const auto is_late = [deadline = Clock::now() + patience] { return Clock::now() > deadline; };
  driver_.wait_for_outsider(bootstrap.descriptor(), [&] { return bootstrap.barrier_ended() || is_late(); });
  if (bootstrap.barrier_ended()) return;
  job_->warn(
      fmt::format("it exits, though some rank has not started MPI within {:g} s; if one starts later, this "
                  "launcher may end "
                  "the job. Raise PLAIT_CONNECT_TIMEOUT, or use Plait's mpirun",
                  to_seconds(patience)));
}

void Runtime::abort(int exit_code, std::string_view message) { job_->reporter().abort(exit_code, message); }

}  // namespace plait
