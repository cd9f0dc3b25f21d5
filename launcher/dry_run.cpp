#include "launcher/dry_run.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/number_ranges.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/plan/stdin_ranks.hpp"
#include "launcher/rank_text.hpp"
#include "launcher/start/start_plan.hpp"
#include "launcher/supervise/output_patterns.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

// Quoted only where a reader could not tell where the word ends.
std::string shown_word(const std::string& word) {
  return word.empty() || word.find_first_of(" \t\n'\"") != word.npos ? shell_quoted(word) : word;
}

std::string shown_command(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shown_word);
  return join(words, " ");
}

void describe_ranks(const JobPlan& job, DryRun& dry_run) {
  dry_run.lines.resize(job.size);
  for (const HostPlan& host : job.hosts) {
    const HostResources resources = preview_resources(host, job);
    std::ranges::copy(resources.warnings, std::back_inserter(dry_run.warnings));
    for (std::size_t index = 0; index < host.ranks.size(); ++index) {
      dry_run.lines[host.ranks[index].rank] = describe_placement(job.number, host, index, resources);
    }
  }
}

// An inherited value is left out, since it may be a secret that is on no command line.
std::vector<std::string> program_details(const Program& program, const JobPlan& job,
                                         const Environment& inherited) {
  std::vector<std::string> details;
  if (!program.directory.empty()) details.push_back("  directory: " + program.directory);
  if (!program.search_path.empty()) details.push_back("  searched first: " + join(program.search_path, ":"));
  for (const auto& [name, value] : program.variables) {
    const bool is_job_setting = name.starts_with("PLAIT_") && value_of(job.environment, name) == value;
    if (is_job_setting || std::ranges::count(program.hidden_variables, name) > 0) continue;
    const bool is_inherited = inherited.contains(name) && value_of(inherited, name) == value;
    details.push_back(
        fmt::format("  variable: {}{}", name, is_inherited ? ", as here" : '=' + shown_word(value)));
  }
  if (!program.hidden_variables.empty())
    details.push_back("  without: " + join(program.hidden_variables, " "));
  return details;
}

void describe_programs(const JobPlan& job, const Environment& inherited, std::vector<std::string>& lines) {
  std::vector<std::vector<int>> ranks(job.programs.size());
  for (const HostPlan& host : job.hosts) {
    for (const RankPlan& rank : host.ranks) ranks[rank.program].push_back(rank.rank);
  }
  for (std::size_t index = 0; index < job.programs.size(); ++index) {
    const std::vector<std::string> details = program_details(job.programs[index], job, inherited);
    if (job.programs.size() == 1 && details.empty()) return;
    std::ranges::sort(ranks[index]);
    lines.push_back(fmt::format("program of {}: {}", name_ranks(ranks[index]),
                                shown_command(job.programs[index].arguments)));
    std::ranges::copy(details, std::back_inserter(lines));
  }
}

void describe_settings(const JobPlan& job, const Environment& inherited, std::vector<std::string>& lines) {
  for (const SettingInfo& setting : setting_table()) {
    const std::string value(value_of(job.environment, setting.name));
    if (value != value_of(inherited, setting.name)) {
      lines.push_back(fmt::format("setting: {}={}", setting.name, shown_word(value)));
    }
  }
  if (job.timeout != Duration::zero()) lines.push_back(fmt::format("timeout: {} s", to_seconds(job.timeout)));
}

// A daemon's own arguments are left out: they are known only once mpirun listens.
std::string start_line(const JobPlan& job, const RemoteStart& start, const std::string& origin) {
  std::vector<std::string> names;
  names.reserve(start.hosts.size());
  for (const int host : start.hosts) names.push_back(job.hosts[host].name);
  std::vector<std::string> words = start.command;
  const auto daemon =
      std::ranges::find_if(words, [](auto& word) { return word.find(DaemonCommand::flag) != word.npos; });
  if (daemon != words.end()) {
    daemon->resize(daemon->find(DaemonCommand::flag) + DaemonCommand::flag.size());
    words.erase(daemon + 1, words.end());
  }
  return fmt::format("start of {}{}: {} ...", join(names, ","), origin, shown_command(std::move(words)));
}

void describe_start(const JobPlan& job, const Settings& settings, std::vector<std::string>& lines) {
  if (std::ranges::all_of(job.hosts, [&](const HostPlan& host) { return starts_by_fork(job, host); })) return;
  const StartPlan plan = plan_start(job, settings, own_executable(), {.addresses = {SocketAddress{}}});
  for (const RemoteStart& start : plan.direct) lines.push_back(start_line(job, start, ""));
  for (const auto& [parent, starts] : plan.branches) {
    for (const RemoteStart& start : starts)
      lines.push_back(start_line(job, start, ", from " + job.hosts[parent].name));
  }
}

// Rank 0 stands for all.
void describe_streams(const JobPlan& job, std::vector<std::string>& lines) {
  const OutputPatterns patterns(job);
  for (const auto& [stream, name] : {std::pair(Stream::out, "output"), std::pair(Stream::error, "error")}) {
    const std::string path = patterns.path(0, stream);
    const std::string tag = patterns.screen_tag({0, stream, 0});
    if (stream == Stream::error && job.output.merges_stderr) {
      lines.emplace_back("standard error: with standard output");
    } else if (!path.empty()) {
      lines.push_back(fmt::format("standard {}: {} {}, for the first rank", name,
                                  job.output.files_only ? "only to" : "copied to", path));
    } else if (!tag.empty()) {
      lines.push_back(fmt::format("standard {}: tagged {}, for the first rank", name, shell_quoted(tag)));
    }
  }
  if (const std::string_view readers = value_of(job.environment, StdinRanks::variable); !readers.empty()) {
    lines.push_back(fmt::format("standard input: to {}{}", readers == "all" ? "" : "ranks ", readers));
  } else if (job.stdin_rank != 0) {
    lines.push_back(job.stdin_rank < 0 ? "standard input: to none"
                                       : fmt::format("standard input: to rank {}", job.stdin_rank));
  }
  if (job.output.on_bad_status.value_or(OnBadStatus::end_job) != OnBadStatus::end_job) {
    lines.emplace_back("exit status other than 0, outside MPI: the other ranks run on");
  }
}

}  // namespace

DryRun describe_job(const JobPlan& job, const Settings& settings, const Environment& inherited) {
  DryRun dry_run;
  describe_ranks(job, dry_run);
  describe_programs(job, inherited, dry_run.lines);
  describe_settings(job, inherited, dry_run.lines);
  describe_start(job, settings, dry_run.lines);
  describe_streams(job, dry_run.lines);
  return dry_run;
}

}  // namespace plait
