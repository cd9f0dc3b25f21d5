// The life of a rail's connection while the rail is up: how it is examined, closed and reopened.
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "transports/tcp/rail.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

// All rails are examined at the same times, so that they share a wake-up.
using ExaminationPeriod = std::chrono::duration<std::int64_t, std::ratio<2, 5>>;
using DescriptorUse = DescriptorBudget::Use;

constexpr std::chrono::seconds keep_alive_of_refused_path{1};
constexpr std::chrono::seconds keep_alive_of_slow_closing{10};

}  // namespace

void TcpRail::open_connection(FileDescriptor socket) {
  allow_pacing_if_far(socket.get(), context_.congestion_control);
  socket_.open(std::move(socket), 0);
  phase_ = Phase::open;
  watch_socket();
  claim_.set(DescriptorUse::other, 1);
  context_.descriptors.touch(*this);
  reopener_.reset();
  last_used_ = Clock::now();
  if (path_ != nullptr) path_->watch(route_);
  examination_ = Instant::max();
  examine_soon();
}

void TcpRail::release_connection() {
  outgoing_.reset();
  incoming_.reset();
  in_band_ = {};
  socket_.release();
  queue_.clear();
  decoder_.clear();
  claim_.set(DescriptorUse::other, 0);
  unlink();
  tally_ = {};
  peers_close_.reset();
  blocked_ = must_close_ = peer_has_confirmed_ = false;
  phase_ = Phase::closed;
}

void TcpRail::note_use() {
  if (!must_close_) context_.descriptors.touch(*this);
  if (!std::exchange(has_traffic_, true)) examine_soon();
}

void TcpRail::chunk_sent(const ChunkHeader& header) {
  --tally_.chunks_pending;
  if (must_close_) hold();
  context_.host.chunk_sent(*this, header);
}

std::byte* TcpRail::chunk_destination(const ChunkHeader& header) {
  std::byte* const destination = context_.host.chunk_destination(*this, header);
  if (destination == nullptr) note_chunk_received();
  return destination;
}

void TcpRail::chunk_landed(const ChunkHeader& header) {
  note_chunk_received();
  context_.host.chunk_landed(*this, header);
}

void TcpRail::note_chunk_received() {
  ++tally_.chunks_received;
  note_use();
  if (must_close_) hold();
}

void TcpRail::examine_soon() {
  if (is_quiet()) examination_ = std::chrono::ceil<ExaminationPeriod>(Clock::now());
  context_.alarm.ring_by(examination_);
}

// A rail with nothing in flight is left alone until it is used again.
void TcpRail::examine(Instant now) {
  if (!is_up()) return;
  if (path_ != nullptr && path_->refuses() && phase_ != Phase::closed)
    keep_alive(socket_.get(), keep_alive_of_refused_path);
  if (now < examination_) {
    if (path_ != nullptr && path_->is_in_doubt()) examine_sockets();
    if (!is_quiet()) context_.alarm.ring_by(examination_);
    return;
  }
  examination_ = Instant::max();
  const bool is_in_flight = path_ != nullptr && examine_sockets();
  const bool is_in_use = std::exchange(has_traffic_, false) || is_wanted_ || tally_.chunks_pending > 0;
  if (is_in_use) {
    last_used_ = now;
    idle_time_ = std::max(idle_time_, context_.limits.idle_time);
  }
  if (is_in_use || is_in_flight || context_.shutting_down) {
    if (path_ != nullptr) path_->note_use(now);
    examine_soon();
  }
  if (!was_ever_used() && is_linked()) context_.descriptors.add_unused(*this);
  end_waits();
}

// None of these should last from one examination to the next.
void TcpRail::end_waits() {
  // The engine has had its chance, and has found another rail.
  if (phase_ == Phase::reopened) {
    phase_ = Phase::open;
    hold();
  }
  // The peer computes, so others must make the room.
  if (must_close_) claim_.set(DescriptorUse::other, claim_.count());
  // Its kernel may have given up sending the end of the stream.
  if (is_wanted_ && phase_ == Phase::confirmed) keep_alive(socket_.get(), keep_alive_of_slow_closing);
}

// Returns whether anything is in flight.
bool TcpRail::examine_sockets() {
  bool is_in_flight = false;
  const std::array all = sockets();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const PathState state = all[i] >= 0 ? path_state(all[i]) : PathState();
    if (!state.connected) continue;
    path_->learn_from(state, tally_.repairs[i]);
    is_in_flight |= state.is_in_flight;
    if (path_->has_lost(state)) fail("No answer to repeated packets");
  }
  return is_in_flight;
}

void TcpRail::close_if_idle(Instant now) {
  // Nothing would finish a reopening while the program computes, and its last message would wait for that.
  if (context_.settings.progress_threads == 0) return;
  if (must_close_ || phase_ != Phase::open || !is_quiet()) return;
  if (now < last_used_ + idle_time_) return context_.alarm.ring_by(last_used_ + idle_time_);
  if (path_ == nullptr || context_.liveness.may_close_idle_connection(now)) begin_closing();
}

void TcpRail::begin_closing() {
  if (std::exchange(must_close_, true)) return;
  unlink();
  claim_.set(DescriptorUse::closing, claim_.count());
  examine_soon();
  hold();
}

// It destroys lanes, so it runs only from Context::holding, where none of them is on the stack.
void TcpRail::advance_closing() {
  if (!is_up() || (context_.shutting_down && phase_ != Phase::confirmed)) return;
  if (phase_ == Phase::open) {
    phase_ = Phase::draining;
    // Chunks must not wait for a lane, since the peer may need this very descriptor to accept it.
    if (tally_.chunks_pending > 0) context_.alarm.ring_now();
  }
  if (phase_ == Phase::draining && tally_.chunks_pending == 0) {
    const CloseRecord record{.chunks = tally_.chunks_taken};
    std::byte* const room = queue_.reserve(sizeof record);
    if (room == nullptr) return;
    std::memcpy(room, &record, sizeof record);
    queue_.commit(sizeof record, RecordKind::close);
    phase_ = Phase::close_sent;
    send_queued();
    examine_soon();
  }
  const bool has_all = peers_close_ && peers_close_->chunks == tally_.chunks_received;
  if (phase_ == Phase::close_sent && has_all && queue_.unsent().empty()) {
    // A lane has nothing left to deliver, and a reset is the one packet that leaves nothing behind.
    if (incoming_) reset_on_close(incoming_->socket());
    incoming_.reset();
    shutdown(socket_.get(), SHUT_WR);
    phase_ = Phase::confirmed;
    examine_soon();
  }
  if (phase_ != Phase::confirmed || !peer_has_confirmed_) return;
  if (context_.shutting_down) return hang_up(true);
  release_connection();
  if (is_wanted_) keep_reopening(Clock::now());
}

// For a connection that is not simply open. Returns whether the send may go ahead.
bool TcpRail::ask_to_send() {
  if (phase_ == Phase::reopened) {
    phase_ = Phase::open;
    if (must_close_) hold();
    return true;
  }
  if (context_.shutting_down || std::exchange(is_wanted_, true)) return false;
  learn_from_pause();
  examine_soon();
  if (phase_ == Phase::closed) keep_reopening(Clock::now());
  return false;
}

// A program that comes back after long pauses should pay for that only once.
void TcpRail::learn_from_pause() {
  if (was_ever_used()) idle_time_ = std::max(idle_time_, 2 * (Clock::now() - last_used_));
}

void TcpRail::keep_reopening(Instant now) {
  context_.errors.attempt([&] {
    if (!reopener_) reopener_ = std::make_unique<Dialer>(context_, route_);
    if (reopener_->is_hopeless()) return fail("No new connection to " + reopener_->report());
    reopener_->keep_trying(now, peer(), Purpose::reopening, stream_, generation_);
  });
}

void TcpRail::reopen(std::uint64_t generation, FileDescriptor socket) {
  generation_ = generation;
  if (!can_reopen()) {
    // This end has failed meanwhile, which the peer has to learn.
    reset_on_close(socket.get());
    return fail("The peer lost the connection");
  }
  learn_from_pause();
  release_connection();
  open_connection(std::move(socket));
  if (std::exchange(is_wanted_, false)) phase_ = Phase::reopened;
}

}  // namespace plait::tcp
