#include "insight/call_counters.hpp"

#include <algorithm>

namespace plait::insight {
namespace {

constexpr std::size_t most_sites_per_rank = 64;

Duration time_between(Instant start, Instant end) { return start < end ? end - start : Duration(); }

std::vector<const SiteCounters*> sites_among(std::span<const char> counters) {
  std::vector<const SiteCounters*> sites;
  for (std::size_t start = sizeof(RankCounters); start < counters.size(); start += sites.back()->size())
    sites.push_back(reinterpret_cast<const SiteCounters*>(&counters[start]));
  return sites;
}

Times measured_times(const SiteCounters& site, Instant now) {
  const Duration open = time_between(site.open.since, now);
  Times times{open, std::min(open, site.open.late + time_between(site.open.late_since, now))};
  return times += site.times;
}

Times estimated_times(const SiteCounters& site) {
  const auto untimed = std::max<std::int64_t>(std::int64_t(site.count - site.accounted), 0);
  return {site.estimated.all + site.typical.all * untimed, site.estimated.late + site.typical.late * untimed};
}

}  // namespace

double read_counters(std::span<const char> counters, Instant now, RankProfile& profile) {
  const auto& rank = *reinterpret_cast<const RankCounters*>(counters.data());
  const std::vector<const SiteCounters*> sites = sites_among(counters);
  const Instant end = std::min(now, rank.ended);
  Duration measured{};
  Duration estimated{1};
  for (const SiteCounters* site : sites) {
    measured += measured_times(*site, end).all;
    estimated += estimated_times(*site).all;
  }
  profile.run_time = now - rank.began;
  profile.overlap = std::max(measured - rank.busy - time_between(rank.busy_since, end), Duration());

  // Samples run a little slower than the calls that they stand for. But no thread has more time than the run.
  const Duration room = (end - rank.began) * rank.threads - measured;
  const double trust = std::clamp(to_seconds(room) / to_seconds(estimated), 0.0, 1.0);
  const auto trusted = [trust](Duration time) { return from_seconds(to_seconds(time) * trust); };

  profile.calls.clear();
  profile.sites.clear();
  for (const SiteCounters* site : sites) {
    const Times estimate = estimated_times(*site);
    CallUse use{{site->text(), site->name_size},
                site->count,
                site->bytes,
                measured_times(*site, end),
                {site->text() + site->name_size, site->place_size}};
    use.times += {trusted(estimate.all), trusted(estimate.late)};
    if (site->function_number == profile.calls.size()) profile.calls.push_back({use.name});
    profile.calls.at(site->function_number) += use;
    if (!use.site.empty()) profile.sites.push_back(std::move(use));
  }
  keep_costliest(profile.sites, most_sites_per_rank);
  if (now > end) profile.calls.push_back({"MPI_Finalize", 1, 0, {.all = now - end, .late = now - end}});
  return trust;
}

}  // namespace plait::insight
