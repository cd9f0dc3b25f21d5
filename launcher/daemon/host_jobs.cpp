#include "launcher/daemon/host_jobs.hpp"

#include <algorithm>
#include <csignal>

namespace plait {

HostJobs::HostJobs(EventLoop& loop, Children& children, std::function<void(const Message&, int job)> send)
    : loop_(loop),
      children_(children),
      send_(std::move(send)),
      desk_(
          loop, listen_for_service(service_name_), [this](const Message& message) { send_(message, 0); },
          [this](const ServiceCall& call, pid_t caller) { take_call(call, caller); }) {
  getrlimit(RLIMIT_NOFILE, &users_limit_);
  raise_descriptor_limit();
  if (!children.empty())
    leftovers_.require_mark(fmt::format("{}={}", service_variable::socket, service_name_));
}

HostRanks* HostJobs::find(int job) {
  const auto entry = jobs_.find(job);
  return entry == jobs_.end() ? nullptr : &entry->second;
}

void HostJobs::start(JobFacts&& job, HostPlan&& host) {
  ++jobs_seen_;
  finished_ = has_lingered_ = is_out_of_time_ = false;
  lingering_.reset();
  const int number = job.number;
  const std::string name = host.name;
  const SendMessage send = [this, number](const Message& message) { send_(message, number); };
  try {
    HostRanks& ranks =
        jobs_.try_emplace(number, loop_, children_, stacks_, std::move(job), std::move(host), send)
            .first->second;
    ranks.start(service_name_, users_limit_);
  } catch (const Error& error) {
    send(message::Failure{1, fmt::format("on {}: {}", name, error.what())});
    if (!jobs_.contains(number)) send(message::PartEnded{});
  }
}

void HostJobs::take_call(const ServiceCall& call, pid_t caller) {
  if (HostRanks* ranks = find(static_cast<int>(call.caller.job.number))) ranks->take_call(call, caller);
}

void HostJobs::ask_for_reports() {
  for (auto& [number, ranks] : jobs_) ranks.ask_for_reports();
}

void HostJobs::read_stacks() {
  for (auto& [number, ranks] : jobs_) ranks.read_stacks();
}

void HostJobs::signal(int number) const {
  for (const auto& [job, ranks] : jobs_) ranks.signal(number);
}

void HostJobs::stop() {
  using namespace std::chrono_literals;
  if (!stop_steps_.empty()) return;
  // Ranks tend to fail together, and the one that says why is seldom the first to go.
  stop_steps_.push_back(loop_.after(200ms, [this] {
    signal(SIGTERM);
    signal(SIGCONT);
  }));
  stop_steps_.push_back(loop_.after(1200ms, [this] { signal(SIGKILL); }));
  stop_steps_.push_back(loop_.after(2500ms, [this] { is_out_of_time_ = true; }));
}

void HostJobs::settle() {
  if (finished_ || stacks_.is_naming_crashes()) return;
  if (is_out_of_time_) return finish();
  bool any_runs = false;
  for (auto job = jobs_.begin(); job != jobs_.end();) {
    auto& [number, ranks] = *job;
    any_runs |= !ranks.have_ended();
    if (ranks.have_ended() && ranks.output().all_closed()) {
      send_(message::PartEnded{}, number);
      job = jobs_.erase(job);
    } else {
      ++job;
    }
  }
  if (any_runs || stacks_.is_busy()) return;
  if (jobs_.empty() || has_lingered_) {
    if (!stop_steps_.empty() || !leftovers_.exist()) finish();
  } else if (!lingering_) {
    // What holds the output open may be a filter that is about to end. It gets a second even if the job
    // fails.
    lingering_ = loop_.every(std::chrono::seconds(1), [this] {
      has_lingered_ = std::ranges::none_of(jobs_, [](auto& job) { return job.second.output().is_held_up(); });
    });
  }
}

// A job stays for as long as one of its ranks is not reaped, which may be stuck in the kernel.
void HostJobs::finish() {
  if (std::exchange(finished_, true)) return;
  lingering_.reset();
  if (auto names = leftovers_.names(); !names.empty()) send_(message::LeftBehind{std::move(names)}, 0);
  for (auto& [number, ranks] : jobs_) {
    ranks.output().finish();
    send_(message::PartEnded{}, number);
  }
  std::erase_if(jobs_, [](const auto& job) { return job.second.have_ended(); });
  send_(message::Finished{jobs_seen_}, 0);
}

}  // namespace plait
