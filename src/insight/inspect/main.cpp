// plait-inspect, which base/inspection.hpp describes. Users do not run it.
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>

#include "base/code_place.hpp"
#include "base/codec.hpp"
#include "base/live_profile.hpp"
#include "insight/call_counters.hpp"
#include "insight/inspect/process_search.hpp"
#include "insight/inspect/stack_lines.hpp"
#include "insight/inspect/unwinding.hpp"

namespace plait::insight {
namespace {

void send_answer(const auto& answer) { write_all(STDOUT_FILENO, to_bytes(to_bytes(answer))); }

// From what CodePlace::write makes, or from a bare address.
Frame frame_of(std::string_view place) {
  const std::string_view location = without_build_id(place);
  const std::size_t plus = location.rfind('+');
  const std::string module(location.substr(0, plus == location.npos ? 0 : plus));
  return {module, std::strtoull(std::string(location.substr(plus + 1)).c_str(), nullptr, 16),
          std::string(place.substr(std::min(location.size() + 1, place.size()))), module};
}

std::vector<Stack> name_stacks(std::vector<Stack> stacks) {
  Symbols symbols;
  for (Stack& stack : stacks) {
    std::vector<Frame> frames;
    for (const std::string& place : stack) frames.push_back(frame_of(place));
    stack = describe_stack(symbols, frames);
  }
  return stacks;
}

std::vector<std::string> name_places(std::vector<std::string> places) {
  Symbols symbols;
  for (std::string& place : places) place = symbols.describe(frame_of(place)).front();
  return places;
}

// Without `symbols`, frames get only their offsets.
ProcessStacks describe_threads(pid_t process, const std::vector<ThreadFrames>& threads, Symbols* symbols) {
  ProcessStacks stacks{process};
  for (const auto& [frames, obstacle] : threads) {
    Stack lines;
    if (symbols != nullptr) {
      lines = describe_stack_outside_mpi(*symbols, frames);
    } else {
      for (const Frame& frame : frames) lines.push_back(module_and_offset(frame));
    }
    if (lines.empty()) {
      lines.push_back(fmt::format("no stack, since {}", obstacle));
    } else if (!obstacle.empty() && !lines.back().starts_with("main ")) {
      lines.push_back(fmt::format("(frames may be missing here, since {})", obstacle));
    }
    if (stacks.threads.empty() || std::count(stacks.threads.begin() + 1, stacks.threads.end(), lines) == 0)
      stacks.threads.push_back(std::move(lines));
  }
  return stacks;
}

void read_stacks(const std::vector<RankProcesses>& ranks) {
  ProcessSearch search;
  std::vector<std::pair<pid_t, std::vector<ThreadFrames>>> processes;
  for (const RankProcesses& rank : ranks) {
    const pid_t process = search.main_process_of(rank);
    processes.emplace_back(process, unwind_threads(process));
  }
  Symbols symbols;
  for (Symbols* names : {static_cast<Symbols*>(nullptr), &symbols}) {
    std::vector<ProcessStacks> answer;
    answer.reserve(processes.size());
    for (const auto& [process, threads] : processes)
      answer.push_back(describe_threads(process, threads, names));
    send_answer(answer);
  }
}

void print_profile(const std::vector<ProfileCopy>& copies) {
  std::vector<RankProfile> job;
  for (const ProfileCopy& copy : copies) {
    job.push_back(Decoder(copy.summary).next<RankProfile>());
    read_counters(copy.counters, copy.taken, job.back());
  }
  send_answer(format_profile(job));
  name_sites(job, name_places);
  send_answer(format_profile(job));
}

// It ends with its parent or its time, and outlasts the signals that end a job.
void bound_own_life() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t ignored;
  sigemptyset(&ignored);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&ignored, signal);
  sigprocmask(SIG_SETMASK, &ignored, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  alarm(Inspection::time_limit.count());
}

void serve_request() {
  std::string bytes;
  char part[4096];
  for (ssize_t size = 0; (size = read(STDIN_FILENO, part, sizeof part)) > 0;) bytes.append(part, size);
  Decoder request(bytes);
  switch (request.next<Inspection::Task>()) {
    case Inspection::Task::name_stacks:
      return send_answer(name_stacks(request.next<std::vector<Stack>>()));
    case Inspection::Task::read_stacks:
      return read_stacks(request.next<std::vector<RankProcesses>>());
    case Inspection::Task::name_sites:
      return send_answer(name_places(request.next<std::vector<std::string>>()));
    case Inspection::Task::print_profile:
      return print_profile(request.next<std::vector<ProfileCopy>>());
  }
}

}  // namespace
}  // namespace plait::insight

int main() try {
  clearenv();  // with DEBUGINFOD_URLS, libdw would ask servers for what this host lacks
  plait::insight::bound_own_life();
  plait::insight::serve_request();
  return 0;
} catch (const std::exception&) {
  return 1;
}
