#include "transports/tcp/liveness.hpp"

#include <algorithm>
#include <cerrno>

namespace plait::tcp {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_silence_in_use = 1s;
constexpr Duration time_in_use = 3s;
constexpr Duration memory_of_congestion = 3s;
// A probe and its answer are four packets, and a closing is three from each end. With these, an idle host
// sends 40 a second for the one and about as many for the other.
constexpr Duration time_for_each_idle_probe = 100ms;
constexpr Duration time_for_each_idle_close = 150ms;

constexpr Duration probe_spacing = 140ms;
constexpr Duration unhurried_probe_spacing = 500ms;
constexpr Duration longest_wait_for_late_answer = 2s;
// With 1% loss each way, six probes all go unanswered once in 500 years.
constexpr int fatal_misses_in_use = 6;
// Nothing waits for an idle path, and it has no traffic to vouch for it while other jobs fill the network.
constexpr int fatal_misses_when_idle = 15;

}  // namespace

Path::Probe::Probe(Path& path)
    : claim(path.liveness_.descriptors_, DescriptorBudget::Use::other, 1),
      socket(path.liveness_.poller_, [&path, this] { path.read_answer(*this); }) {}

void Path::watch(const Route& route) {
  if (!route_) liveness_.alarm_.wake_by(Clock::now() + longest_silence_in_use);
  route_ = route;
}

void Path::hear(Instant time) {
  if (record_.heard.advance_to(time) == Instant()) ++liveness_.table_.host().paths;
}

void Path::learn_from(const PathState& socket, std::uint32_t& repairs) {
  hear(socket.heard);
  round_trip_ = socket.round_trip;
  if (!socket.has_losses && std::exchange(repairs, socket.retransmissions) != socket.retransmissions)
    record_.repaired.advance_to(socket.heard);
}

bool Path::is_congested(Duration longer_memory) const {
  return Clock::now() - record_.repaired.get() < std::max(longer_memory, memory_of_congestion);
}

bool Path::is_in_use(Instant now) const { return now - record_.used.get() < time_in_use; }

void Path::tick(Instant now) {
  count_misses(now);
  if (!route_) return;
  const Instant due = is_in_doubt() ? now : silence_ends(now);
  if (now < due) return liveness_.alarm_.wake_by(due);
  // With many paths silent, only so many probes may be out at once.
  const bool has_descriptor = !liveness_.descriptors_.is_overdrawn();
  if (has_descriptor && record_.last_probe.take_turn(now, length_of_turn(now)))
    liveness_.errors_.attempt_quietly([&] { send_probe(); });
  liveness_.alarm_.wake_by(now + (is_dead() ? time_between_looks : probe_spacing + round_trip_));
}

// Each idle path has its own place in the interval, though all may have fallen silent together.
Instant Path::silence_ends(Instant now) const {
  const Instant heard = record_.heard.get();
  const Duration interval = liveness_.idle_interval();
  if (is_in_use(now) || interval <= longest_silence_in_use) return heard + longest_silence_in_use;
  const Instant earliest = heard + interval / 2;
  const Duration place(record_.key % interval.count());
  return earliest + interval - (earliest.time_since_epoch() + place) % interval;
}

// A rank that computes reads its answer late, and the others should not probe again for that.
Duration Path::length_of_turn(Instant now) const {
  if (is_dead() && is_in_use(now)) return unhurried_probe_spacing;
  if (is_dead()) return std::max(unhurried_probe_spacing, liveness_.idle_interval() / 2);
  return round_trip_ + (is_in_use(now) || is_in_doubt() ? probe_spacing : unhurried_probe_spacing);
}

void Path::send_probe() {
  FileDescriptor socket = route_->dial(is_in_doubt() ? record_.misses.load() : 0, true);
  Probe& probe = probes_.emplace_back(*this);
  probe.sent = Clock::now();
  if (socket) probe.socket.open(std::move(socket), EPOLLOUT);
}

void Path::read_answer(Probe& probe) {
  const PathState state = path_state(probe.socket.get());
  const int error = socket_error(probe.socket.get());
  if (!state.connected && error == 0) return;
  probe.socket.release();
  probe.claim.set(DescriptorBudget::Use::other, 0);
  if (!state.connected && error != ECONNREFUSED) return;
  // A refusal is an answer too: the peer has stopped listening at the end of the job.
  refuses_ = !state.connected;
  hear(std::max(probe.sent, state.heard));
}

void Path::count_misses(Instant now) {
  for (Probe& probe : probes_) {
    if (probe.is_counted || now - probe.sent < probe_spacing + round_trip_) continue;
    if (probe.socket.get() >= 0) read_answer(probe);
    probe.is_counted = true;
    record_.miss(probe.sent, is_in_use(now) ? fatal_misses_in_use : fatal_misses_when_idle);
  }
  probes_.remove_if([&](const Probe& probe) {
    if (!probe.is_counted) return false;
    return probe.sent <= record_.heard.get() || now - probe.sent > longest_wait_for_late_answer ||
           !liveness_.descriptors_.has_plenty();
  });
  if (!probes_.empty()) liveness_.alarm_.wake_by(now + probe_spacing + round_trip_);
}

Path* Liveness::path_of(const Route& route) {
  if (route.to.ip.is_loopback()) return nullptr;
  const std::pair ends(route.from.ip, route.to.ip);
  return &paths_.try_emplace(ends, *this, table_.record_of(ends.first, ends.second)).first->second;
}

bool Liveness::has_doubts() const {
  return std::ranges::any_of(paths_, [](const auto& entry) {
    const Path& path = entry.second;
    return path.route_ && (path.is_in_doubt() || path.refuses());
  });
}

void Liveness::tick(Instant now) {
  for (auto& [ends, path] : paths_) path.tick(now);
}

Duration Liveness::idle_interval() const {
  return std::max(table_.host().paths.load(), expected_paths_) * time_for_each_idle_probe;
}

bool Liveness::may_close_idle_connection(Instant now) {
  if (!turn_to_close_) turn_to_close_ = table_.host().next_idle_close.book(now, time_for_each_idle_close);
  if (now < *turn_to_close_) {
    alarm_.ring_by(*turn_to_close_);
    return false;
  }
  turn_to_close_.reset();
  return true;
}

}  // namespace plait::tcp
