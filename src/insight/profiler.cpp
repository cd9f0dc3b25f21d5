#include "insight/profiler.hpp"

#include <algorithm>
#include <fstream>

#include "base/codec.hpp"
#include "base/file_descriptor.hpp"
#include "base/inspection.hpp"
#include "base/report_channel.hpp"

namespace plait::insight {
namespace {

// How long the main thread has been ready to run but had no core. 0 if the kernel does not count that.
Duration time_without_core() {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::ifstream("/proc/self/schedstat") >> running >> waiting;
  return std::chrono::nanoseconds(waiting);
}

std::optional<std::size_t> share_of_events(const Settings& settings, std::size_t ranks) {
  if (settings.trace.empty()) return std::nullopt;
  return settings.trace_events / ranks;
}

std::vector<AlgorithmUse> algorithms_used(const coll::Usage& usage) {
  std::vector<AlgorithmUse> used;
  for (std::size_t collective = 0; collective < coll::collective_kinds; ++collective) {
    for (std::size_t algorithm = 0; algorithm < coll::algorithm_kinds; ++algorithm) {
      const std::uint64_t runs = usage.runs[collective][algorithm];
      if (runs == 0) continue;
      used.push_back({std::string(name_of(coll::Collective(collective))),
                      std::string(name_of(coll::Algorithm(algorithm))), runs});
    }
  }
  return used;
}

// One entry for each peer and device, which may have several streams.
std::vector<RailUse> rails_to(const Peer& peer) {
  std::map<std::string, RailUse> devices;
  std::uint64_t offered = 0;
  for (const RailState& rail : peer.rails()) {
    const std::string& device = rail.rail.traits().device;
    const std::string name = device.empty() || !rail.rail.traits().can_fail
                                 ? std::string(rail.carrier.name)
                                 : fmt::format("{} {}", rail.carrier.name, device);
    RailUse& use = devices.try_emplace(name, RailUse{name}).first->second;
    use.bytes += rail.bytes_sent;
    use.failures += rail.failures;
    use.bytes_per_second += rail.path.rate.measured();
    offered += rail.bytes_sent;
  }
  std::vector<RailUse> rails;
  for (const auto& [name, use] : devices) rails.emplace_back(use).offered = offered;
  return rails;
}

std::vector<RailUse> rails_used(const Engine& engine) {
  std::vector<RankProfile> peers;
  for (const Peer* peer : engine.peers().known()) peers.push_back({.rails = rails_to(*peer)});
  return rail_totals(peers);
}

}  // namespace

Profiler::Profiler(Engine& engine, const coll::Usage& usage, const io::UsageByPath& files,
                   const WaitReader& reader, std::size_t ranks, bool many_threads, bool& is_timing)
    : timer(engine, usage, reader, many_threads, share_of_events(engine.job().settings(), ranks), is_timing,
            memory,
            [this](Instant now) {
              if (now >= next_summary_) publish_summary();
            }),
      engine_(engine),
      usage_(usage),
      files_(files),
      without_core_at_start_(time_without_core()) {
  if (engine.job().settings().profile) share_with_daemon();
}

void Profiler::share_with_daemon() {
  std::optional<ReportChannel> daemon = ReportChannel::inherited(current_environment());
  if (!daemon || memory.descriptor() < 0) return;
  publish_summary();
  daemon->send_file(ReportPacket::Kind::profile, memory.descriptor());
}

// What the counters do not have. It is renewed as often as a small part of the time allows.
void Profiler::publish_summary() {
  using namespace std::chrono_literals;
  constexpr int time_per_cost = 400;
  const Instant began = Clock::now();
  next_summary_ = began + 10s;  // if memory runs out
  RankProfile summary = profile_without_calls();
  timer.read(summary);
  summary.calls.clear();
  summary.sites.clear();
  memory.publish_summary(to_bytes(summary));
  next_summary_ = began + std::clamp<Duration>((Clock::now() - began) * time_per_cost, 10ms, 10s);
}

void Profiler::report_with(std::vector<int> ranks) {
  ranks_ = std::move(ranks);
  const std::string& path = engine_.job().settings().trace;
  if (!path.empty() && engine_.job().rank() == ranks_.front()) timeline_.emplace(path);
}

void Profiler::report_alone() {
  const Job& job = engine_.job();
  if (job.size() == 1) return report_with({0});
  ranks_ = {job.rank()};
  heading_ = fmt::format("plait: rank {} has used only sessions, so its profile stands alone\n", job.rank());
  if (!job.settings().trace.empty())
    timeline_.emplace(fmt::format("{}.{}", job.settings().trace, job.rank()));
}

RankProfile Profiler::profile_without_calls() const {
  const Job& job = engine_.job();
  RankProfile profile{.rank = job.rank(), .host = host_name()};
  profile.algorithms = algorithms_used(usage_);
  profile.rails = rails_used(engine_);
  for (const auto& [path, usage] : files_) profile.files.push_back({path, usage});
  profile.deepest_unexpected = engine_.matcher().deepest_unexpected();
  // A session need not have learnt of the other ranks.
  profile.is_crowded = engine_.peers().own_domain().is_open && engine_.peers().is_crowded(job.rank());
  profile.without_core = time_without_core() - without_core_at_start_;
  return profile;
}

// Up a binomial tree, which keeps the ranks in order and opens few connections. Empty except at its root.
std::string Profiler::gather(std::string own, Context context, const WaitUntil& wait_until) {
  const int rank = engine_.job().rank();
  const std::size_t place = std::find(ranks_.begin(), ranks_.end(), rank) - ranks_.begin();
  const auto complete = [&](Request* request) {
    if (request == nullptr) return true;
    wait_until([request] { return request->done(); });
    const bool is_sound = request->status.error == ErrorClass::success;
    engine_.release(*request);
    return is_sound;
  };
  for (std::size_t distance = 1; distance < ranks_.size(); distance *= 2) {
    if ((place & distance) != 0) {
      complete(
          engine_.send(ranks_[place - distance], {context, rank, 0}, Buffer::dense(own.data(), own.size())));
      return "";
    }
    if (place + distance >= ranks_.size()) continue;
    const int child = ranks_[place + distance];
    Message* message = nullptr;
    wait_until([&] {
      message = engine_.probe({context, child, 0});
      return message != nullptr ||
             engine_.failures().obstacle(child, context, engine_.failures().shortages());
    });
    if (message == nullptr) continue;
    engine_.claim(*message);
    std::string more(message->bytes, '\0');
    if (complete(&engine_.receive_claimed(*message, Buffer::dense(more.data(), more.size())))) own += more;
  }
  return own;
}

void Profiler::print(std::span<RankProfile> job) const {
  add_waits_in_finalize(job);
  try {
    name_sites(job, [&](const std::vector<std::string>& places) {
      Inspection naming(Inspection::Task::name_sites, to_bytes(places));
      naming.await_end();
      return Decoder(naming.answer()).next<std::vector<std::string>>();
    });
  } catch (const Error& error) {
    engine_.job().warn(fmt::format("the profile's call sites have no names: {}", error.what()));
  }
  std::fflush(stdout);
  write_all(STDERR_FILENO, heading_ + format_profile(job));
}

void Profiler::report(Context context, const WaitUntil& wait_until) {
  if (next_summary_ != not_yet) publish_summary();  // the others may never come
  next_summary_ = not_yet;
  RankProfile own = profile_without_calls();
  timer.finish(own);
  const std::string all = gather(to_bytes(own), context, wait_until);
  if (all.empty()) return;
  std::vector<RankProfile> job;
  for (Decoder decoder(all); !decoder.is_at_end();) job.push_back(decoder.next<RankProfile>());
  if (engine_.job().settings().profile) print(job);
  if (!timeline_) return;
  try {
    timeline_->write(job);
  } catch (const Error& error) {
    return engine_.job().warn(error.what());
  }
  if (std::any_of(job.begin(), job.end(), [](const RankProfile& rank) { return rank.has_dropped_events; }))
    engine_.job().warn("the timeline has only the first calls; PLAIT_TRACE_EVENTS makes room for more");
}

}  // namespace plait::insight
