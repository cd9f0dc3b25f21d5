#include "api/objects/observation.hpp"

#include <set>

#include "api/objects/activity.hpp"
#include "api/objects/process.hpp"
#include "api/objects/world.hpp"
#include "base/text.hpp"
#include "insight/observer.hpp"
#include "insight/profiler.hpp"

namespace plait::api {
namespace {

constexpr std::size_t most_leftovers_listed = 10;

struct Observation {
  explicit Observation(const insight::CallInspector& inspector)
      : reader(*process.engine, process.world->communicators, inspector),
        observer(*process.engine, reader, inspector) {}

  insight::WaitReader reader;
  insight::Observer observer;
  std::unique_ptr<insight::Profiler> profiler;
};

Observation* observation = nullptr;

// Such a request has no envelope.
bool stands_for_collective(const Request& part) { return part.envelope().context == 0; }

std::string describe_leftover(const Request& request) {
  const Awaited awaited = observation->reader.describe(request);
  return fmt::format("a {} of {} bytes {}, which {}", request.is_send ? "send" : "receive", awaited.bytes,
                     describe_envelope(awaited),
                     request.done() ? "no wait or test has completed" : "nothing has matched");
}

std::string describe_leftover(const Activity& activity) {
  for (const Request* part : activity.parts()) {
    if (part == nullptr) continue;
    if (!stands_for_collective(*part)) return describe_leftover(*part);
    return fmt::format("a collective on {}, which no wait or test has completed",
                       observation->reader.name_of(activity.comm->core.get()));
  }
  return "a request that no wait or test has completed";
}

std::vector<std::string> describe_leftovers(const Engine& engine) {
  std::vector<std::string> lines;
  std::vector<const Request*> transfers;
  std::set<const Request*> parts;
  for (std::uint32_t id = 0; id < engine.requests().size(); ++id) {
    const Request& request = *engine.requests().find(id);
    const Activity* activity = request.in_use ? activity_of(request) : nullptr;
    if (activity != nullptr) {
      for (const Request* part : activity->parts()) parts.insert(part);
      if (activity->is_active && activity->life != Activity::Life::shared)
        lines.push_back(describe_leftover(*activity));
    } else if (request.in_use || request.stage == RequestStage::announced) {
      if (!stands_for_collective(request) &&
          traffic_of(request.envelope().context) == Traffic::point_to_point)
        transfers.push_back(&request);
    }
  }
  for (const Request* request : transfers) {
    if (!parts.contains(request)) lines.push_back(describe_leftover(*request));
  }
  for (const Message* message = engine.matcher().oldest_unexpected(); message != nullptr;
       message = message->newer) {
    if (traffic_of(message->envelope().context) != Traffic::point_to_point) continue;
    lines.push_back(fmt::format("a message of {} bytes {}, which was never received", message->bytes,
                                describe_envelope(observation->reader.describe(*message))));
  }
  return lines;
}

void list_leftovers(const Engine& engine) {
  std::vector<std::string> lines = describe_leftovers(engine);
  if (lines.empty()) return;
  if (const std::size_t count = lines.size(); count > most_leftovers_listed) {
    lines.resize(most_leftovers_listed);
    lines.push_back(fmt::format("and {} more", count - most_leftovers_listed));
  }
  engine.job().warn("MPI_Finalize found these unfinished:\n  " + join(lines, "\n  "));
}

void begin_profile(std::size_t ranks) {
  observation->profiler = std::make_unique<insight::Profiler>(
      *process.engine, process.world->collectives.usage(), process.world->files.usage, observation->reader,
      ranks, process.driver->has_many_threads(), process.is_timing);
  call_timer = &observation->profiler->timer;
  observation->observer.use_timer(call_timer);
  process.is_observed = true;
}

}  // namespace

constinit insight::CallTimer* call_timer = nullptr;

void begin_observation(const insight::CallInspector& inspector, bool for_world_model) {
  if (observation == nullptr) {
    observation = new Observation(inspector);
    process.driver->set_observer(&observation->observer);
  }
  const Job& job = process.engine->job();
  if (!job.settings().profile && job.settings().trace.empty()) return;
  std::vector<int> ranks = for_world_model ? process.world->runtime.profiled_ranks() : std::vector<int>();
  if (!observation->profiler) begin_profile(for_world_model ? ranks.size() : job.size());
  if (for_world_model) observation->profiler->report_with(std::move(ranks));
}

// Other threads may be in calls that are being timed, so the timer stays.
void report_observations() {
  if (!std::exchange(process.is_observed, false)) return;
  observation->observer.use_timer(nullptr);
  if (process.phase != Phase::running) observation->profiler->report_alone();
  observation->profiler->report(process.world->communicators.world().context(Traffic::reports),
                                [](FunctionRef<bool> done) { process.driver->wait_until(done); });
}

void end_observation() {
  if (process.engine->job().settings().check) list_leftovers(*process.engine);
  process.driver->set_observer(nullptr);
  call_timer = nullptr;
  delete std::exchange(observation, nullptr);
}

void observe_bytes(std::size_t bytes) { call_timer->add_bytes(bytes); }

void add_wanted(const Request& request, insight::Wanted& wanted) {
  if (is_complete(request)) return;
  const Activity* activity = activity_of(request);
  if (activity == nullptr) return wanted.requests.push_back(&request);
  const auto parts = activity->parts();
  for (const Request* part : parts) {
    if (part != nullptr && stands_for_collective(*part))
      return wanted.collectives.push_back(activity->comm->core.get());
    if (part != nullptr) wanted.requests.push_back(part);
  }
  if (const Comm* comm = activity->own_collective()) return wanted.collectives.push_back(comm);
  if (parts == decltype(parts){}) wanted.others.push_back(activity->awaited());
}

void add_orphans(insight::Wanted& wanted) {
  for (std::uint32_t id = 0; id < process.engine->requests().size(); ++id) {
    const Request& request = *process.engine->requests().find(id);
    if (!request.in_use && !request.done() && request.is_send) wanted.requests.push_back(&request);
  }
}

}  // namespace plait::api
