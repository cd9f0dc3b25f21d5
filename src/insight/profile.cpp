#include "insight/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/code_place.hpp"
#include "base/text.hpp"
#include "insight/amounts.hpp"
#include "insight/findings.hpp"

namespace plait::insight {
namespace {

constexpr std::size_t most_calls = 8;
constexpr std::size_t most_sites = 6;
constexpr std::size_t most_algorithms = 8;
constexpr std::size_t most_files = 8;
constexpr std::size_t screen_width = 100;
// Run times differ a little anyway, since ranks do not leave MPI_Init together.
constexpr Duration least_wait_in_finalize = std::chrono::milliseconds(50);

Duration time_in_calls(const RankProfile& rank) {
  Duration time{};
  for (const CallUse& call : rank.calls) time += call.times.all;
  return time;
}

// The costliest first. The last may stand for all the rest.
std::vector<CallUse> call_totals(JobProfile job) {
  std::map<std::string, CallUse> by_name;
  for (const RankProfile& rank : job) {
    for (const CallUse& call : rank.calls)
      by_name.try_emplace(call.name, CallUse{call.name}).first->second += call;
  }
  std::multimap<Duration, CallUse, std::greater<>> by_time;
  for (const auto& [name, call] : by_name) by_time.emplace(call.times.all, call);
  std::vector<CallUse> calls;
  for (const auto& [time, call] : by_time) {
    if (calls.size() < most_calls) {
      calls.push_back(call);
    } else {
      calls.back() += call;
      calls.back().name = fmt::format("{} others", by_time.size() - most_calls + 1);
    }
  }
  return calls;
}

// Threads' times are added, and may exceed the run. So the calls share out the time with any thread in MPI.
std::string call_table(JobProfile job, Duration all_run_times) {
  constexpr auto row = "  {:<24} {:>11} {:>8} {:>8} {:>6} {:>10} {:>8} {:>9}\n";
  const auto mean = [&](Duration total) { return time_text(total / std::ssize(job)); };
  // Rounded down, so that the shares never come to more than the whole.
  const auto percent = [](double share) { return fmt::format("{}%", int(100 * share + 1e-4)); };
  Duration outside{};
  Duration in_calls{1};
  for (const RankProfile& rank : job) {
    outside += rank.outside_mpi();
    in_calls += time_in_calls(rank);
  }
  const double share_outside = to_seconds(outside) / to_seconds(all_run_times);

  std::string table =
      fmt::format(row, "call", "count", "bytes", "time", "share", "late peer", "set-up", "transfer");
  table += fmt::format("  {:<45} {:>8} {:>6}\n", "outside MPI", mean(outside), percent(share_outside));
  for (const auto& [name, count, bytes, times, site] : call_totals(job)) {
    table += fmt::format(row, name, count, bytes_text(double(bytes)), mean(times.all),
                         percent((1 - share_outside) * to_seconds(times.all) / to_seconds(in_calls)),
                         mean(times.late), mean(times.setup), mean(times.transfer()));
  }
  return table;
}

// Without the folders of a source file.
std::string brief_site(std::string_view site) {
  site = without_build_id(site);
  const std::size_t at = site.find(" at ");
  const std::size_t slash = site.rfind('/');
  if (at == site.npos || slash == site.npos || slash < at) return std::string(site);
  return fmt::format("{} at {}", site.substr(0, at), site.substr(slash + 1));
}

std::string site_table(JobProfile job) {
  constexpr auto row = "  {:>8} {:>10} {:>11}  {}\n";
  std::map<std::string, CallUse> by_site;
  for (const RankProfile& rank : job) {
    for (const CallUse& use : rank.sites)
      by_site.try_emplace(use.name + use.site, CallUse{.name = use.name, .site = use.site}).first->second +=
          use;
  }
  std::vector<CallUse> sites;
  sites.reserve(by_site.size());
  for (const auto& [key, use] : by_site) sites.push_back(use);
  keep_costliest(sites, most_sites);
  std::string table;
  for (const auto& [name, count, bytes, times, site] : sites) {
    table += fmt::format(row, time_text(times.all / std::ssize(job)), time_text(times.late / std::ssize(job)),
                         count, name + " from " + brief_site(site));
  }
  return table.empty() ? "" : fmt::format(row, "time", "late peer", "count", "call site") + table;
}

std::string rate_text(double bytes_per_second) {
  return bytes_per_second > 0 ? bytes_text(bytes_per_second) + "/s" : "-";
}

std::string rail_table(JobProfile job, Duration run_time) {
  constexpr auto row = "  {:<36} {:>8} {:>15} {:>15} {:>13}\n";
  std::string table;
  for (const RailUse& rail : rail_totals(job)) {
    table += fmt::format(row, rail.name, bytes_text(double(rail.bytes)),
                         rate_text(double(rail.bytes) / to_seconds(run_time)),
                         rate_text(rail.bytes_per_second), rail.failures);
  }
  return table.empty() ? ""
                       : fmt::format(row, "rail", "bytes", "over the run", "when busy", "failovers") + table;
}

// The costliest first. The last may stand for all the rest. A time is that of the slowest rank.
std::vector<FileUse> file_totals(JobProfile job) {
  const auto merge = [](io::Usage& total, const io::Usage& more, const auto& join_times) {
    total = {{total.reads.bytes + more.reads.bytes, join_times(total.reads.time, more.reads.time)},
             {total.writes.bytes + more.writes.bytes, join_times(total.writes.time, more.writes.time)},
             join_times(total.other_time, more.other_time)};
  };
  io::UsageByPath by_path;
  for (const RankProfile& rank : job) {
    for (const auto& [path, usage] : rank.files) merge(by_path[path], usage, std::ranges::max);
  }
  std::multimap<Duration, FileUse, std::greater<>> by_time;
  for (const auto& [path, usage] : by_path)
    by_time.emplace(usage.reads.time + usage.writes.time + usage.other_time, FileUse{path, usage});
  std::vector<FileUse> files;
  for (const auto& [time, file] : by_time) {
    if (files.size() < most_files) {
      files.push_back(file);
    } else {
      merge(files.back().usage, file.usage, std::plus());
      files.back().path = fmt::format("{} others", by_time.size() - most_files + 1);
    }
  }
  return files;
}

std::string file_table(JobProfile job) {
  constexpr std::size_t path_width = 36;
  constexpr auto row = "  {:<36} {:>8} {:>10} {:>8} {:>11} {:>13}\n";
  std::string table;
  for (const auto& [path, usage] : file_totals(job)) {
    const std::string name =
        path.size() > path_width ? "..." + path.substr(path.size() - path_width + 3) : path;
    table += fmt::format(row, name, bytes_text(double(usage.reads.bytes)), time_text(usage.reads.time),
                         bytes_text(double(usage.writes.bytes)), time_text(usage.writes.time),
                         time_text(usage.other_time));
  }
  return table.empty()
             ? ""
             : fmt::format(row, "file", "read", "read time", "written", "write time", "other calls") + table;
}

std::string list_algorithms(JobProfile job) {
  // Not every rank runs every level of a collective, so the most on any rank is the number of calls.
  std::map<std::string, std::uint64_t> runs;
  for (const RankProfile& rank : job) {
    for (const AlgorithmUse& use : rank.algorithms) {
      std::uint64_t& most = runs[use.collective + "=" + use.algorithm];
      most = std::max(most, use.runs);
    }
  }
  std::multimap<std::uint64_t, std::string, std::greater<>> by_runs;
  for (const auto& [name, count] : runs) by_runs.emplace(count, name);
  std::vector<std::string> items;
  for (const auto& [count, name] : by_runs) {
    if (items.size() < most_algorithms) items.push_back(fmt::format("{} x{}", name, count));
  }
  if (runs.size() > items.size()) items.push_back(fmt::format("and {} more", runs.size() - items.size()));
  return join(items, ", ");
}

std::string paragraph(std::string_view label, std::string_view text) {
  if (text.empty()) return "";
  std::string lines;
  std::string line = fmt::format("  {}:", label);
  for (const std::string& word : split(text, " ")) {
    if (line.size() + 1 + word.size() > screen_width) lines += std::exchange(line, "   ") + "\n";
    line += " " + word;
  }
  return lines + line + "\n";
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

CallUse& CallUse::operator+=(const CallUse& more) {
  count += more.count;
  bytes += more.bytes;
  times += more.times;
  return *this;
}

void keep_costliest(std::vector<CallUse>& uses, std::size_t most) {
  std::multimap<Duration, CallUse, std::greater<>> by_time;
  for (const CallUse& use : uses) by_time.emplace(use.times.all, use);
  uses.clear();
  for (const auto& [time, use] : by_time) {
    if (uses.size() < most) uses.push_back(use);
  }
}

Duration RankProfile::outside_mpi() const {
  return std::max(run_time + overlap - time_in_calls(*this), Duration());
}

void name_sites(std::span<RankProfile> job,
                const std::function<std::vector<std::string>(std::vector<std::string>)>& name_all) {
  std::set<std::string> distinct;
  for (const RankProfile& rank : job) {
    for (const CallUse& use : rank.sites) distinct.insert(use.site);
  }
  if (distinct.empty()) return;
  const std::vector<std::string> places(distinct.begin(), distinct.end());
  const std::vector<std::string> names = name_all(places);
  for (RankProfile& rank : job) {
    for (CallUse& use : rank.sites)
      use.site = names.at(std::lower_bound(places.begin(), places.end(), use.site) - places.begin());
  }
}

void add_waits_in_finalize(std::span<RankProfile> job) {
  const auto [first, last] = std::ranges::minmax_element(job, {}, &RankProfile::run_time);
  if (last->run_time - first->run_time < least_wait_in_finalize) return;
  for (RankProfile& rank : job) {
    const Duration wait = last->run_time - rank.run_time;
    rank.calls.push_back({"MPI_Finalize", 1, 0, {.all = wait, .late = wait}});
    rank.run_time += wait;
    const auto earlier = std::ranges::find(rank.waits, last->rank, &PeerWait::peer);
    (earlier != rank.waits.end() ? *earlier : rank.waits.emplace_back(PeerWait{last->rank})).time += wait;
  }
}

std::vector<RailUse> rail_totals(JobProfile job) {
  struct Total {
    RailUse use;
    int rates = 0;
  };
  std::map<std::string, Total> totals;
  for (const RankProfile& rank : job) {
    for (const RailUse& rail : rank.rails) {
      auto& [use, rates] = totals[rail.name];
      use = {rail.name, use.bytes + rail.bytes, use.offered + rail.offered,
             use.bytes_per_second + rail.bytes_per_second, use.failures + rail.failures};
      rates += rail.bytes_per_second > 0;
    }
  }
  std::vector<RailUse> rails;
  for (const auto& [name, total] : totals) {
    rails.push_back(total.use);
    rails.back().bytes_per_second /= std::max(total.rates, 1);
  }
  return rails;
}

std::string format_profile(JobProfile job) {
  std::set<std::string> hosts;
  Duration longest{1};
  Duration total{std::ssize(job)};
  for (const RankProfile& rank : job) {
    hosts.insert(rank.host);
    longest = std::max(longest, rank.run_time);
    total += rank.run_time;
  }
  std::string screen =
      fmt::format("Plait profile: {} on {}, {}. Counts and bytes are totals, times are per rank.\n",
                  counted(job.size(), "rank"), counted(hosts.size(), "host"), time_text(longest));
  screen += call_table(job, total) + site_table(job) + rail_table(job, longest) + file_table(job);
  screen += paragraph("algorithms", list_algorithms(job)) + paragraph("waited for most", most_awaited(job));
  for (const std::string& finding : findings(job)) screen += paragraph("finding", finding);
  return screen;
}

}  // namespace plait::insight
