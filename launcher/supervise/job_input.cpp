#include "launcher/supervise/job_input.hpp"

#include <poll.h>

#include <algorithm>

#include "launcher/plan/stdin_ranks.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

// What is typed now is meant for the shell.
bool runs_in_background() {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

JobInput::JobInput(EventLoop& loop, const JobPlan& job, SendToHost send)
    : loop_(loop), send_(std::move(send)) {
  const StdinRanks readers = StdinRanks::of_job(job.stdin_rank, job.environment);
  for (int host = 0; host < std::ssize(job.hosts); ++host) {
    const auto reads = [&](const RankPlan& plan) { return readers.contains(plan.rank); };
    if (std::ranges::any_of(job.hosts[host].ranks, reads)) in_flight_[host] = 0;
  }
  // A rank that reads late, or never, should not hold up the others.
  constexpr std::size_t window_of_all_hosts = 64 << 20;
  if (readers.are_several()) window_ = std::max(window_, window_of_all_hosts / job.hosts.size());
  read_ahead();
}

void JobInput::taken(int host, std::size_t bytes) {
  if (in_flight_.contains(host)) in_flight_[host] -= bytes;
  read_ahead();
}

void JobInput::closed(int host) {
  in_flight_.erase(host);
  read_ahead();
}

bool JobInput::is_more_wanted() const {
  return !in_flight_.empty() &&
         std::ranges::all_of(in_flight_, [&](const auto& host) { return host.second < window_; });
}

// Standard input is shared with other processes, so it is left blocking, and read only when it is ready.
void JobInput::read_ahead() {
  waiting_.reset();
  while (is_more_wanted()) {
    if (runs_in_background()) {
      waiting_ = loop_.after(std::chrono::milliseconds(250), [this] { read_ahead(); });
      return;
    }
    if (!is_ready(STDIN_FILENO, POLLIN)) {
      waiting_ = loop_.when_readable(STDIN_FILENO, [this] { read_ahead(); });
      return;
    }
    const auto piece = read_some(STDIN_FILENO);
    if (piece && piece->empty()) continue;
    const SealedMessage input(message::Input{piece.value_or("")});
    for (auto& [host, bytes] : in_flight_) {
      send_(host, input);
      if (piece) bytes += piece->size();
    }
    if (!piece) in_flight_.clear();
  }
}

}  // namespace plait
