#include "launcher/stack_report.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "base/number_ranges.hpp"
#include "base/text.hpp"
#include "launcher/rank_text.hpp"

namespace plait {
namespace {

constexpr std::size_t most_crashes = 4;

struct RankThread {
  int rank;
  const Stack* stack;

  // Counted from the outermost frame. Empty past the innermost.
  std::string_view frame(std::size_t depth) const {
    return depth < stack->size() ? std::string_view((*stack)[stack->size() - 1 - depth]) : "";
  }
  bool is_in_mpi() const { return stack->front().starts_with("MPI"); }
};
using RankThreads = std::vector<RankThread>;  // in rank order

std::vector<int> ranks_of(const RankThreads& threads) {
  std::vector<int> ranks;
  for (const RankThread& thread : threads) {
    if (ranks.empty() || ranks.back() != thread.rank) ranks.push_back(thread.rank);
  }
  return ranks;
}

// Those with a rank outside MPI come last, where they catch the eye, and are the last to be left out.
std::vector<RankThreads> branches_at(const RankThreads& threads, std::size_t depth) {
  std::map<std::string_view, RankThreads> by_frame;
  for (const RankThread& thread : threads) by_frame[thread.frame(depth)].push_back(thread);
  by_frame.erase("");
  std::multimap<std::pair<bool, int>, RankThreads> in_order;
  for (const auto& [frame, branch] : by_frame)
    in_order.emplace(std::pair(!std::ranges::all_of(branch, &RankThread::is_in_mpi), branch.front().rank),
                     branch);
  std::vector<RankThreads> branches;
  branches.reserve(in_order.size());
  for (const auto& [key, branch] : in_order) branches.push_back(branch);
  return branches;
}

class StackTree {
 public:
  struct Detail {
    int forks;  // on the way to any frame
    std::size_t branches;
  };

  StackTree(std::span<const RankReport> reports, const RankThreads& threads, Detail detail)
      : reports_(reports), detail_(detail) {
    const bool shares_start = branches_at(threads, 0).size() == 1;
    shares_start ? add_branch(heading_of(threads), threads, 0, 1) : add_fork(threads, 0, 0);
  }

  const std::string& text() const { return text_; }

 private:
  void add_line(int level, std::string_view line) { text_ += fmt::format("{:{}}{}\n", "", 2 * level, line); }

  std::string heading_of(const RankThreads& threads) const {
    const std::vector<int> ranks = ranks_of(threads);
    if (ranks.size() > 1) return name_ranks(ranks) + ":";
    const RankReport& report = reports_[ranks.front()];
    return fmt::format("rank {}, process {} on {}:", ranks.front(), report.stacks.process, report.host);
  }

  void add_branch(const std::string& heading, const RankThreads& threads, std::size_t depth, int level) {
    add_line(level, heading);
    const auto is_alike = [&](const RankThread& thread) {
      return !thread.frame(depth).empty() && thread.frame(depth) == threads.front().frame(depth);
    };
    for (; std::ranges::all_of(threads, is_alike); ++depth) add_line(level + 1, threads.front().frame(depth));
    add_fork(threads, depth, level);
  }

  void add_fork(const RankThreads& threads, std::size_t depth, int level) {
    const std::vector<RankThreads> branches = branches_at(threads, depth);
    const std::size_t shown = level > detail_.forks ? 0 : std::min(branches.size(), detail_.branches);
    const bool is_within_rank = level > 0 && ranks_of(threads).size() == 1;
    for (const RankThreads& branch : std::span(branches).last(shown))
      add_branch(is_within_rank ? "some threads:" : heading_of(branch), branch, depth, level + 1);
    if (shown == branches.size()) return;
    std::set<int> rest;
    for (const RankThreads& branch : std::span(branches).first(branches.size() - shown)) {
      for (const RankThread& thread : branch) rest.insert(thread.rank);
    }
    add_line(level + 1, fmt::format("{}: further in, at {} more place{}",
                                    name_ranks(std::vector(rest.begin(), rest.end())),
                                    branches.size() - shown, branches.size() - shown > 1 ? "s" : ""));
  }

  std::span<const RankReport> reports_;
  Detail detail_;
  std::string text_;
};

// A few different stacks are shown whole, however long they are.
std::string fold_threads(std::span<const RankReport> reports, const RankThreads& threads,
                         std::ptrdiff_t most_lines) {
  constexpr std::size_t few_stacks = 6;
  std::set<Stack> different;
  for (const RankThread& thread : threads) different.insert(*thread.stack);
  std::string text;
  for (const StackTree::Detail detail : {StackTree::Detail{8, 24}, {4, 6}, {3, 4}, {2, 4}, {2, 2}, {1, 3}}) {
    text = StackTree(reports, threads, detail).text();
    if (different.size() <= few_stacks || std::ranges::count(text, '\n') <= most_lines) break;
  }
  return text;
}

std::string list_processes(std::span<const RankReport> reports) {
  constexpr std::size_t width = 100;
  constexpr std::size_t most_lines = 16;
  struct Host {
    std::string name;
    std::vector<int> ranks;
    std::vector<int> processes;
  };
  std::vector<Host> hosts;
  std::map<std::string_view, std::size_t> places;
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    const RankReport& report = reports[rank];
    if (report.stacks.process == 0) continue;
    const std::size_t place = places.try_emplace(report.host, hosts.size()).first->second;
    if (place == hosts.size()) hosts.push_back({report.host});
    hosts[place].ranks.push_back(rank);
    hosts[place].processes.push_back(report.stacks.process);
  }
  std::vector<std::string> lines = {"  processes, in the order of the ranks:"};
  for (std::size_t place = 0; place < hosts.size(); ++place) {
    const auto& [name, ranks, processes] = hosts[place];
    const std::string item = fmt::format("rank{} {} on {}: {}", ranks.size() > 1 ? "s" : "",
                                         number_ranges(ranks), name, number_ranges(processes));
    if (place > 0 && lines.back().size() + item.size() < width) {
      lines.back() += "; " + item;
    } else if (lines.size() <= most_lines) {
      lines.push_back("    " + item);
    } else {
      lines.push_back(fmt::format("    and those of {} more hosts", hosts.size() - place));
      break;
    }
  }
  return hosts.empty() ? "" : join(lines, "\n") + "\n";
}

std::string describe_crash(const std::vector<const CrashReport*>& alike) {
  const auto& [job, host, first] = *alike.front();
  std::set<int> ranks;
  bool has_address = first.crash.cause == Crash::Cause::fault;
  for (const CrashReport* report : alike) {
    ranks.insert(report->crashed.rank);
    has_address &= report->crashed.crash.address == first.crash.address;
  }
  const std::string who = ranks.size() == 1 ? name_rank(job, first.rank, host)
                                            : name_ranks(std::vector(ranks.begin(), ranks.end())) +
                                                  (job > 0 ? fmt::format(" of job {}", job) : "");
  if (first.stack.empty()) {
    return who +
           " left no stack. Unless a handler of the program's took the signal, one of its threads may have "
           "overflowed its stack; see OMP_STACKSIZE and `ulimit -s`";
  }
  std::string how = has_address ? fmt::format(" at address {:#x}", first.crash.address) : "";
  if (first.crash.cause == Crash::Cause::stack_overflow) how = " in a stack overflow; see `ulimit -s`";
  return fmt::format("{} crashed with signal {} ({}){}:\n  {}", who, first.crash.signal,
                     strsignal(first.crash.signal), how, join(first.stack, "\n  "));
}

}  // namespace

std::string format_stacks(std::span<const RankReport> reports) {
  static const Stack unanswered = {"no stack, since its host has not answered"};
  RankThreads main_threads;
  RankThreads other_threads;
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    const std::vector<Stack>& stacks = reports[rank].stacks.threads;
    if (stacks.empty() && !reports[rank].has_ended) main_threads.push_back({rank, &unanswered});
    for (const Stack& stack : stacks)
      (&stack == stacks.data() ? main_threads : other_threads).push_back({rank, &stack});
  }
  std::string text = fold_threads(reports, main_threads, 48);
  if (!other_threads.empty())
    text += "  and in their other threads:\n" + fold_threads(reports, other_threads, 24);
  return text + list_processes(reports);
}

std::vector<std::string> format_crashes(std::span<const CrashReport> reports) {
  std::vector<std::vector<const CrashReport*>> groups;
  for (const CrashReport& report : reports) {
    const auto group = std::ranges::find_if(groups, [&](const auto& known) {
      const auto& [job, host, crashed] = *known.front();
      return job == report.job && crashed.crash.signal == report.crashed.crash.signal &&
             crashed.stack == report.crashed.stack;
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(&report);
  }
  std::vector<std::string> messages;
  std::size_t untold = reports.size();
  for (const auto& group : std::span(groups).first(std::min(groups.size(), most_crashes))) {
    messages.push_back(describe_crash(group));
    untold -= group.size();
  }
  if (untold > 0) messages.push_back(fmt::format("{} more crashed in other places", untold));
  return messages;
}

}  // namespace plait
