#include "transports/tcp/liveness.hpp"

#include <algorithm>
#include <cerrno>

#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

constexpr std::chrono::milliseconds probe_slack{150};  // the kernel's long timers are coarse
constexpr std::chrono::milliseconds probe_spacing{160};
// With 1% loss each way, this many probes all go unanswered once in ten years.
constexpr std::size_t probes_to_send = 5;

}  // namespace

Liveness::Liveness(DeferredErrors& errors, int frame_socket, std::chrono::seconds probe_interval)
    : errors_(errors),
      probe_interval_(probe_interval),
      round_trip_(path_state(frame_socket).round_trip),
      next_check_(Clock::now() + probe_interval) {
  keep_alive(frame_socket, probe_interval);
}

bool Liveness::finds_dead(Instant now, const Route& route, std::span<const int> sockets) {
  if (now < next_check_) return false;
  read_probes(now);
  Duration silence = now - last_answer_;
  for (const int socket : sockets) {
    const PathState path = path_state(socket);
    if (path.stuck) return true;
    if (path.connected) silence = std::min(silence, path.silence);
  }

  const Duration longest_silence = probe_interval_ + probe_slack + round_trip_;
  if (silence < longest_silence) {
    probes_.clear();
    next_check_ = now + longest_silence - silence;
    return false;
  }
  if (probes_.size() == probes_to_send) return true;
  errors_.attempt_quietly([&] { probes_.push_back(route.dial(static_cast<int>(probes_.size()), true)); });
  next_check_ = now + probe_spacing * probe_interval_.count() + round_trip_;
  return false;
}

void Liveness::read_probes(Instant now) {
  for (const FileDescriptor& probe : probes_) {
    // A refusal is an answer too: the peer has stopped listening at the end of the job.
    if (is_connected(probe.get()) || socket_error(probe.get()) == ECONNREFUSED) last_answer_ = now;
  }
}

}  // namespace plait::tcp
