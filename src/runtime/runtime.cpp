#include "runtime/runtime.hpp"

#include <list>

#include "base/text.hpp"
#include "comm/context.hpp"
#include "runtime/process_job.hpp"
#include "runtime/rail_report.hpp"
#include "runtime/transport_catalog.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

// After a peer was lost, others may wait for ever for what was sent to it.
constexpr Duration longest_finalize_after_loss = 5s;

void start_transports(ProcessJob& job, Engine& engine) {
  std::list<std::string> texts;
  std::vector<Card::TransportEntry> entries;
  const std::vector<std::string> names = choose_transports(job.settings(), job.may_span_hosts());
  for (const std::string& name : names) {
    Card::TransportEntry& entry = entries.emplace_back(Card::TransportEntry{.name = name});
    try {
      const auto create = [&](TransportHost& host) { return create_transport(name, host, job.settings()); };
      entry.address = texts.emplace_back(engine.attach(engine.peers().own_domain(), name, create).address());
    } catch (const std::exception& error) {
      entry.failure = texts.emplace_back(error.what());
    }
  }
  job.exchange_cards(std::move(entries));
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
    : job_(std::make_unique<ProcessJob>()), engine_(*job_), driver_(engine_, start(many_threads)) {
  job_->driver = &driver_;
  if (job_->settings().verbose > 0 && job_->rank() == 0)
    job_->reporter().say({}, describe_job(engine_, job_->cards().host_count()));
  if (job_->settings().connect_at_init) connect_to_all();
  // A connection that nobody accepts looks like one that a firewall drops, once the backlog is full.
  if (job_->size() > 1 && (job_->cards().host_count() > 1 || !job_->cards().shares_memory(job_->rank())))
    driver_.watch_rails_from_now();
}

Runtime::~Runtime() = default;

DriverOptions Runtime::start(bool many_threads) {
  try {
    start_transports(*job_, engine_);
    report_failed_transports(*job_, engine_);
  } catch (const std::exception& error) {
    abort(1, error.what());
  }
  return {.many_threads = many_threads,
          .progress_thread = job_->settings().progress_threads != 0,
          .crowded = job_->cards().is_crowded(job_->rank()),
          .short_of_quota = job_->is_short_of_quota(),
          .membarrier = job_->has_membarrier(),
          .fence_for_peers = job_->cards().neighbours().size() > 1 && job_->cards().sleepers_fence_for_all()};
}

void Runtime::connect_to_all() {
  const Driver::Guard guard(driver_);
  for (int rank = 0; rank < job_->size(); ++rank) engine_.peers().reach(rank);
  for (int rank = 0; rank < job_->size(); ++rank) {
    driver_.wait_until(
        [&] { return rank == job_->rank() || engine_.peers().find(rank)->frame_rail() != nullptr; });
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

void Runtime::pass_barrier() {
  Bootstrap& bootstrap = job_->bootstrap();
  const Instant began = Clock::now();
  bootstrap.begin_barrier();
  driver_.wait_for_outsider(bootstrap.descriptor(), [&] {
    end_job_if_hopeless(began);
    return bootstrap.barrier_ended();
  });
}

// A barrier of messages, up and down a binomial tree, so that all ranks enter the launcher's together.
void Runtime::await_all_ranks() {
  constexpr Context context = ContextSource::world + Context(Traffic::reports);
  constexpr int tag = 1;  // the profile has 0
  const int rank = job_->rank();
  const auto complete = [this, began = Clock::now()](Request* request) {
    if (request == nullptr) return;
    driver_.wait_until([&] {
      end_job_if_hopeless(began);
      return request->done();
    });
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

void Runtime::drain() {
  engine_.drain().begin();
  driver_.wait_until([this, began = Clock::now()] {
    end_job_if_hopeless(began);
    return engine_.drain().is_drained();
  });
  if constexpr (checks_invariants) engine_.check_invariants();
}

void Runtime::finalize() {
  driver_.stop_progress_thread();
  const Driver::Guard guard(driver_);
  if (job_->bootstrap().barrier_has_time_limit() && job_->cards().host_count() > 1) await_all_ranks();
  drain();
  pass_barrier();
  const int verbose = job_->settings().verbose;
  if (verbose > 1 || (verbose == 1 && job_->rank() == 0)) {
    for (const std::string& line : describe_rails(engine_, verbose > 1)) job_->reporter().say({}, line);
  }
  driver_.wait_for_outsider(-1, [&] { return engine_.shut_down(); });
  job_->bootstrap().finalize();
}

void Runtime::abort(int exit_code, std::string_view message) { job_->reporter().abort(exit_code, message); }

}  // namespace plait
