#include "engine/death_watch.hpp"

#include <poll.h>

#include <algorithm>
#include <bit>

#include "engine/engine_core.hpp"

namespace plait {
namespace {

// A process's connections close a moment before mpirun learns of its end.
constexpr Duration delay_of_warnings = std::chrono::seconds(2);

}  // namespace

DeathWatch::DeathWatch(EngineCore& engine, FailureDetector& detector) : engine_(engine), detector_(detector) {
  engine_.peers().links.deaths = this;
  engine_.watch(*this);
}

DeathWatch::~DeathWatch() { engine_.peers().links.deaths = nullptr; }

// What finds no memory is left for the next look.
void DeathWatch::look() noexcept {
  unless_out_of_memory([this] {
    while (true) {
      deaths_.reserve(std::bit_ceil(deaths_.size() + 1));
      std::optional<Death> death = detector_.next_death();
      if (!death) break;
      deaths_.push_back(*std::move(death));
    }
    for (; deaths_declared_ < deaths_.size(); ++deaths_declared_) {
      const Death& death = deaths_[deaths_declared_];
      const Fault fault(ErrorClass::process_failed, [&] { return death.cause; });
      for (const int peer : engine_.peers().peers_named(death.process)) {
        if (engine_.peers().domain_of(peer).is_open) engine_.failures().declare_failed(peer, fault);
      }
    }
  });
}

void DeathWatch::repeat_news() noexcept {
  deaths_declared_ = 0;
  look();
}

bool DeathWatch::covers(int peer) const {
  const PeerDirectory& peers = engine_.peers();
  return peers.name_of(peer).job.launcher == peers.name_of(engine_.job().rank()).job.launcher &&
         !peers.is_leaving(peer);
}

// mpirun speaks a third of its timeout, and a moment, after that has run out. Of two that wait for each
// other's death, the one with the higher name gives way first.
Duration DeathWatch::patience_with(int peer) const {
  const Settings& settings = engine_.job().settings();
  const Duration margin = settings.host_timeout / 2 + std::chrono::seconds(3);
  const bool gives_way = engine_.peers().name_of(engine_.job().rank()) > engine_.peers().name_of(peer);
  return std::max(settings.host_timeout, settings.reconnect_timeout) + (gives_way ? margin : 2 * margin);
}

void DeathWatch::doubt(int peer, Duration patience, const Fault& cause) noexcept {
  const ProcessName process = engine_.peers().name_of(peer);
  if (std::ranges::count(doubts_, process, &Doubt::process) != 0) return;
  try {
    doubts_.push_back({process, engine_.job().now() + patience, cause});
  } catch (const std::bad_alloc&) {
    end_for(cause);
  }
}

void DeathWatch::warn_unless_dead(int peer, std::string topic, std::string message) {
  const auto process = peer != any_source ? std::optional(engine_.peers().name_of(peer)) : std::nullopt;
  warnings_.push_back(
      {process, engine_.job().now() + delay_of_warnings, std::move(topic), std::move(message)});
}

Instant DeathWatch::next_deadline() const {
  Instant next = warnings_.empty() ? Instant::max() : warnings_.front().time;
  for (const Doubt& each : doubts_) next = std::min(next, each.deadline);
  return next;
}

void DeathWatch::before_sleep(Wakeups& wakeups) {
  if (detector_.descriptor() >= 0) wakeups.watch(detector_.descriptor(), POLLIN);
  if (next_deadline() != Instant::max()) wakeups.wake_after(next_deadline() - engine_.job().now());
}

bool DeathWatch::is_ready() {
  const Instant now = engine_.job().now();
  const Instant due = next_deadline();
  if (now < std::min(next_look_, due)) return false;
  next_look_ = now + pause_between_looks;
  look();
  std::erase_if(doubts_, [this](const Doubt& each) { return is_dead(each.process); });
  return now >= due || engine_.failures().has_declarations();
}

void DeathWatch::resume() {
  engine_.watch(*this);
  const Instant now = engine_.job().now();
  for (; !warnings_.empty() && warnings_.front().time <= now; warnings_.erase(warnings_.begin())) {
    const Warning& warning = warnings_.front();
    if (warning.process ? is_dead(*warning.process) : !deaths_.empty()) continue;
    unless_out_of_memory([&] { engine_.peers().links.warn_once(warning.topic, warning.message); });
  }
  const auto expired =
      std::ranges::find_if(doubts_, [now](const Doubt& each) { return each.deadline <= now; });
  if (expired != doubts_.end()) end_for(Fault(expired->cause));
}

bool DeathWatch::is_dead(const ProcessName& process) const {
  return std::ranges::count(deaths_, process, &Death::process) != 0;
}

void DeathWatch::end_for(const Fault& cause) noexcept {
  doubts_.clear();
  if (engine_.peers().links.is_shutting_down) return;
  const Fault explained(cause.error_class(), [&] {
    return fmt::format(
        "this rank ends, so that the others can go on without it. It has lost a process that mpirun holds to "
        "be alive: {}",
        cause.message());
  });
  detector_.end_this_process(explained.message());
}

}  // namespace plait
