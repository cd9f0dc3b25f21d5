#include "transports/tcp/rail.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "base/error.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

// A rank with thousands of rails finds a failure later, but does not flood the network with probes.
std::chrono::seconds probe_interval_for(int open_rails) { return std::chrono::seconds(1 + open_rails / 256); }

// How long a middling frame holds the device's link. Idle links of different speeds have nearly the same
// round trip, so this is what sends frames over the faster one before either has been measured.
Duration frame_time_of(const std::string& device) {
  constexpr double frame_bits = 8 * 4096;
  const int megabits_per_second = read_kernel_number(fmt::format("/sys/class/net/{}/speed", device));
  return megabits_per_second > 0 ? from_seconds(frame_bits / megabits_per_second / 1e6) : Duration();
}

}  // namespace

TcpRail::TcpRail(Context& context, int peer, Route route, int stream)
    : Rail(peer, {.max_frame = max_frame, .max_chunk = max_chunk}),
      context_(context),
      socket_(context.poller, [this] { on_ready(); }),
      route_(std::move(route)),
      stream_(stream) {
  if (++context.rails > context.holding.capacity()) context.holding.reserve(2 * context.rails);
}

std::byte* TcpRail::reserve(std::size_t size) { return is_up() ? queue_.reserve(size) : nullptr; }

bool TcpRail::commit(std::size_t size) {
  if (context_.shutting_down) return false;  // nothing follows the goodbye
  const bool is_first = queue_.unsent().empty();
  queue_.commit(size);
  if (blocked_) return true;
  if (!burst_.holds(is_first, queue_.unsent().size(), context_.polls, Clock::now)) {
    send_queued();
    burst_.sent(context_.polls, Clock::now());
    return blocked_;
  }
  if (!std::exchange(is_holding_, true)) context_.holding.push_back(this);
  return true;
}

void TcpRail::flush() {
  if (!blocked_) send_queued();
  burst_.flushed(Clock::now);
}

void TcpRail::end_holding() {
  is_holding_ = false;
  flush();
}

bool TcpRail::send_in_band(ChunkCopy& chunk) {
  while (!chunk.is_complete() && !blocked_ && !context_.shutting_down) {
    const std::size_t size = std::min(chunk.part_left(), max_frame);
    std::byte* const room = reserve(size);
    if (room == nullptr) break;
    chunk.copy_to({room, size});
    queue_.commit(size, RecordKind::chunk_part);
    send_queued();
  }
  return chunk.is_complete();
}

void TcpRail::send_queued() {
  if (!is_up() || queue_.unsent().empty()) return;
  const Moved moved = send_some(socket_.get(), queue_.unsent());
  if (moved.error != 0) {
    context_.errors.attempt([&] { fail(failure_text(moved.error)); });
    return;
  }
  queue_.sent(moved.bytes);
  blocked_ = !queue_.unsent().empty();
  watch_socket();
  if (context_.shutting_down && !blocked_) shutdown(socket_.get(), SHUT_WR);
}

void TcpRail::set_read_directly(bool directly) {
  is_read_directly_ = directly;
  if (state_ != State::down) watch_socket();
}

void TcpRail::watch_socket() {
  const std::uint32_t arrivals = is_read_directly_ ? 0U : EPOLLIN;
  socket_.watch_for(blocked_ ? arrivals | EPOLLOUT : arrivals);
}

Post TcpRail::send_chunk(const ChunkHeader& header, const std::byte* data) {
  if (!is_up()) return Post::failed;
  if (!outgoing_) outgoing_ = std::make_unique<OutgoingLane>(context_, *this);
  return outgoing_->send(header, data);
}

void TcpRail::on_ready() {
  if (blocked_) {
    send_queued();
    if (outgoing_) outgoing_->send_in_band();
  }
  if (receive()) context_.last_heard = this;
}

bool TcpRail::receive() {
  if (state_ == State::down) return false;
  const Moved moved = receive_some(socket_.get(), decoder_.room());
  if (moved.error != 0) go_down(state_ == State::broken ? failure_ : failure_text(moved.error));
  if (moved.bytes == 0) return moved.error != 0;
  decoder_.filled(moved.bytes);

  using Found = RecordDecoder::Found;
  std::span<const std::byte> frame;
  Found found = Found::nothing;
  while ((found = decoder_.next(frame)) == Found::frame || found == Found::chunk_part) {
    if (found == Found::frame) [[likely]] {
      context_.host.frame_arrived(*this, frame);
    } else if (!in_band_.take(context_.host, *this, frame)) {
      go_down("The peer sent a malformed chunk");
    }
  }
  if (found == Found::garbage) go_down("The peer sent a malformed frame");
  if (found == Found::goodbye) {
    peer_said_goodbye_ = true;
    flush();
    go_down({});
  }
  return true;
}

void TcpRail::come_up(const Route& route, std::uint64_t generation, FileDescriptor socket) {
  fail("The peer lost the connection");
  report_failure();

  route_ = route;
  generation_ = generation;
  traits_.name = route.text() + (stream_ > 0 ? fmt::format(" stream {}", stream_ + 1) : "");
  traits_.device = route.from.name;
  traits_.latency = path_state(socket.get()).round_trip + frame_time();
  if (route.to.ip.is_loopback()) {
    set_socket_option(socket.get(), SOL_SOCKET, SO_KEEPALIVE, 0);
  } else {
    liveness_.emplace(context_.errors, socket.get(), probe_interval_for(context_.open_rails));
    context_.alarm.ring_by(liveness_->next_check());
  }
  avoid_pacing_if_near(socket.get());
  socket_.open(std::move(socket), EPOLLIN);
  state_ = State::up;
  ++context_.open_rails;
  context_.host.rail_up(*this);
}

Duration TcpRail::frame_time() {
  const auto known = context_.frame_times.find(traits_.device);
  if (known != context_.frame_times.end()) return known->second;
  try {
    return context_.frame_times[traits_.device] = frame_time_of(traits_.device);
  } catch (const Shortage&) {
    return {};  // it is only a hint, and the next rail asks again
  }
}

void TcpRail::adopt_lane(bool outgoing, FileDescriptor socket) {
  if (outgoing) {
    outgoing_->adopt(std::move(socket));
  } else {
    incoming_ = std::make_unique<IncomingLane>(context_, *this, std::move(socket));
  }
}

void TcpRail::tick(Instant now) {
  if (is_up() && outgoing_) outgoing_->tick(now);
  if (is_up() && liveness_) {
    if (liveness_->finds_dead(now, route_, sockets())) fail("No answer from the peer's host");
    context_.alarm.ring_by(liveness_->next_check());
  }
  report_failure();
}

// Those that are not open are -1.
std::array<int, 3> TcpRail::sockets() const {
  return {socket_.get(), outgoing_ ? outgoing_->socket() : -1, incoming_ ? incoming_->socket() : -1};
}

void TcpRail::say_goodbye() {
  if (!is_up()) return;
  queue_.add_goodbye();
  flush();
}

void TcpRail::fail(std::string cause) {
  if (!is_up()) return;
  state_ = State::broken;
  failure_ = std::move(cause);
  context_.alarm.ring_now();
}

void TcpRail::report_failure() {
  // What has arrived may end in a goodbye, which makes the failure none. A peer that keeps sending has said
  // none.
  for (int reads = 0; state_ == State::broken; ++reads) {
    if (reads == 64 || !receive()) go_down(failure_);
  }
}

void TcpRail::go_down(const std::string& cause) {
  hang_up(cause.empty());
  context_.host.rail_down(*this, context_.shutting_down ? std::string_view() : cause);
}

void TcpRail::close() {
  if (state_ != State::down) hang_up(false);
}

void TcpRail::hang_up(bool orderly) {
  for (const int socket : sockets()) {
    if (!orderly && socket >= 0) reset_on_close(socket);
  }
  outgoing_.reset();
  incoming_.reset();
  in_band_ = {};
  liveness_.reset();
  socket_.release();
  queue_.clear();
  decoder_.clear();
  blocked_ = false;
  state_ = State::down;
  --context_.open_rails;
  context_.alarm.ring_by(Clock::now());  // for the peer to dial again
}

}  // namespace plait::tcp
