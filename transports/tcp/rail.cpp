#include "transports/tcp/rail.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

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
      queue_(context.pools),
      decoder_(context.pools),
      route_(std::move(route)),
      stream_(stream),
      claim_(context.descriptors, DescriptorBudget::Use::other, 0) {
  if (++context.rails > context.holding.capacity()) context.holding.reserve(2 * context.rails);
}

std::byte* TcpRail::reserve(std::size_t size) {
  if (!is_up() || (phase_ != Phase::open && !ask_to_send())) [[unlikely]]
    return nullptr;
  return room_for(size);
}

std::byte* TcpRail::room_for(std::size_t size) {
  std::byte* const room = queue_.reserve(size);
  if (room != nullptr || blocked_) [[likely]]
    return room;
  send_queued();  // the frames that are held have filled a small buffer
  return is_up() ? queue_.reserve(size) : nullptr;
}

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
  hold();
  return true;
}

void TcpRail::hold() {
  if (!std::exchange(is_holding_, true)) context_.holding.push_back(this);
}

void TcpRail::flush() {
  if (!blocked_) send_queued();
  burst_.flushed(Clock::now);
}

void TcpRail::end_holding() {
  flush();
  if (must_close_) [[unlikely]]
    advance_closing();
  is_holding_ = false;
}

bool TcpRail::send_in_band(ChunkCopy& chunk) {
  while (is_up() && !chunk.is_complete() && !blocked_ && !context_.shutting_down) {
    const std::size_t size = std::min(chunk.part_left(), max_frame);
    std::byte* const room = room_for(size);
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
  if (phase_ < Phase::close_sent) note_use();
  if (must_close_ && !blocked_) hold();
  if (context_.shutting_down && !blocked_) shutdown(socket_.get(), SHUT_WR);
}

void TcpRail::set_read_directly(bool directly) {
  is_read_directly_ = directly;
  if (phase_ != Phase::closed) watch_socket();
}

void TcpRail::watch_socket() {
  const std::uint32_t arrivals = is_read_directly_ || peer_has_confirmed_ ? 0U : EPOLLIN;
  socket_.watch_for(blocked_ ? arrivals | EPOLLOUT : arrivals);
}

Post TcpRail::send_chunk(const ChunkHeader& header, const std::byte* data) {
  if (!is_up()) return Post::failed;
  if (phase_ != Phase::open && !ask_to_send()) return Post::try_again;
  if (!outgoing_) outgoing_ = std::make_unique<OutgoingLane>(context_, *this);
  const Post post = outgoing_->send(header, data);
  tally_.chunks_taken += post == Post::done || post == Post::pending;
  tally_.chunks_pending += post == Post::pending;
  note_use();
  return post;
}

void TcpRail::on_ready() {
  if (blocked_) {
    send_queued();
    if (outgoing_) outgoing_->send_in_band();
  }
  if (receive()) context_.last_heard = this;
}

bool TcpRail::receive() {
  if (phase_ == Phase::closed || peer_has_confirmed_) return false;
  const Moved moved = receive_some(socket_.get(), decoder_.room());
  decoder_.filled(moved.bytes);
  if (moved.error != 0) on_read_error(moved.error);
  if (moved.bytes == 0) return moved.error != 0;

  bool has_data = false;
  while (state_ != State::down) {
    using enum RecordDecoder::Found;
    std::span<const std::byte> body;
    const RecordDecoder::Found found = decoder_.next(body);
    if (found == frame) [[likely]] {
      has_data = true;
      context_.host.frame_arrived(*this, body);
    } else if (found == nothing) {
      if (has_data) note_use();
      break;
    } else {
      take_record(found, body);
    }
  }
  return true;
}

void TcpRail::take_record(RecordDecoder::Found kind, std::span<const std::byte> body) {
  using Found = RecordDecoder::Found;
  if (kind == Found::chunk_part) {
    if (!in_band_.take(*this, body)) go_down("The peer sent a malformed chunk");
  } else if (kind == Found::close) {
    std::memcpy(&peers_close_.emplace(), body.data(), body.size());
    begin_closing();
    hold();
  } else if (kind == Found::goodbye) {
    peer_said_goodbye_ = true;
    flush();
    go_down({});
  } else {
    go_down("The peer sent a malformed frame");
  }
}

void TcpRail::on_read_error(int error) {
  const bool awaits_confirmation =
      phase_ == Phase::confirmed || (phase_ == Phase::close_sent && peers_close_ && !context_.shutting_down);
  if (!is_up() || error != end_of_stream || !awaits_confirmation)
    return go_down(state_ == State::broken ? failure_ : failure_text(error));
  peer_has_confirmed_ = true;
  watch_socket();
  hold();
}

void TcpRail::come_up(const Route& route, std::uint64_t generation, FileDescriptor socket) {
  fail("The peer lost the connection");
  report_failure();

  route_ = route;
  path_ = context_.liveness.path_of(route);
  generation_ = generation;
  traits_.name = route.text() + (stream_ > 0 ? fmt::format(" stream {}", stream_ + 1) : "");
  traits_.device = route.from.name;
  const PathState state = path_state(socket.get());
  traits_.latency = state.round_trip + frame_time();
  if (path_ != nullptr && state.connected) path_->hear(state.heard);
  idle_time_ = std::max(idle_time_, context_.limits.unused_time);
  open_connection(std::move(socket));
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
  claim_.set(claim_.use(), claim_.count() + 1);
  if (outgoing) {
    outgoing_->adopt(std::move(socket));
  } else {
    incoming_ = std::make_unique<IncomingLane>(context_, *this, std::move(socket));
  }
}

void TcpRail::tick(Instant now) {
  if (path_ != nullptr && path_->is_dead()) fail("No answer from the peer's host");
  if (is_up() && outgoing_ && !is_quiet() && phase_ < Phase::close_sent) outgoing_->tick(now);
  if (is_up() && is_wanted_ && phase_ == Phase::closed) keep_reopening(now);
  if (is_up() && !context_.shutting_down) close_if_idle(now);
  report_failure();
}

// Those that are not open are -1.
std::array<int, 3> TcpRail::sockets() const {
  return {socket_.get(), outgoing_ ? outgoing_->socket() : -1, incoming_ ? incoming_->socket() : -1};
}

void TcpRail::say_goodbye() {
  if (!is_up()) return;
  if (phase_ == Phase::closed || peer_has_confirmed_) return hang_up(true);
  examine_soon();
  if (phase_ == Phase::confirmed) return;  // it can say no more, and the peer is about to end the stream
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
  release_connection();
  reopener_.reset();
  is_wanted_ = has_traffic_ = false;
  state_ = State::down;
  --context_.open_rails;
  context_.alarm.ring_by(Clock::now());  // for the peer to dial again
}

}  // namespace plait::tcp
