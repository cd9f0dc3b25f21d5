#include "transports/shm/shm_rail.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>

namespace plait::shm {
namespace {

// A poll leaves a busy ring after this many frames, so that the others get their turn.
constexpr int frames_per_poll = 128;

template <class Copy>
bool copy_between_processes(Copy copy, pid_t process, std::span<const std::byte> local,
                            std::uint64_t address) {
  // One call moves 2 GiB at most.
  while (!local.empty()) {
    const iovec here{const_cast<std::byte*>(local.data()), local.size()};
    const iovec there{reinterpret_cast<void*>(address), local.size()};
    const ssize_t copied = copy(process, &here, 1, &there, 1, 0);
    if (copied <= 0) return false;
    local = local.subspan(copied);
    address += copied;
  }
  return true;
}

}  // namespace

ShmRail::ShmRail(Context& context, int peer, RailTraits traits, Connection connection, RingShape shape,
                 bool writers_fence)
    : Rail(peer, std::move(traits)),
      out_(connection.own_half(), shape),
      in_(connection.peers_half(), shape),
      writers_fence_(writers_fence),
      context_(context),
      own_state_(*reinterpret_cast<EndState*>(connection.own_half() + shape.memory_size())),
      peers_state_(*reinterpret_cast<EndState*>(connection.peers_half() + shape.memory_size())),
      process_(connection.process),
      memory_(std::move(connection.memory)),
      socket_(context.poller, [this] { read_socket(); }) {
  socket_.open(connection.socket.release(), EPOLLIN);
  own_state_.has_joined = true;
}

std::byte* ShmRail::reserve(std::size_t size) {
  std::byte* room = out_.reserve(size);
  return room != nullptr ? room : reserve_slowly(size);
}

[[gnu::noinline]] std::byte* ShmRail::reserve_slowly(std::size_t size) {
  found_full_ = true;
  if (sleeps_) set_sleeping(true);
  return out_.reserve(size);
}

bool ShmRail::commit(std::size_t size) {
  out_.commit(size);
  wake_reader();
  return false;
}

void ShmRail::deliver_frames(TransportHost& host) {
  out_.end_burst();
  int frames = 0;
  do {
    const std::span<const std::byte> frame = in_.front();
    RingReader::prefetch(frame);
    if (!closed_) host.frame_arrived(*this, frame);
    in_.pop(frame.size());
  } while (++frames < frames_per_poll && in_.has_frame());
  order_store_before_load();
  if (in_.control().writer_sleeps.load(std::memory_order_relaxed)) [[unlikely]]
    wake(in_.control().writer_sleeps);
}

void ShmRail::set_sleeping(bool sleeps) {
  sleeps_ = sleeps;
  in_.control().reader_sleeps.store(sleeps, std::memory_order_relaxed);
  if (found_full_) out_.control().writer_sleeps.store(sleeps, std::memory_order_relaxed);
}

void ShmRail::wake(std::atomic<bool>& sleeps) noexcept {
  if (!sleeps.exchange(false, std::memory_order_relaxed)) return;
  owes_wake_ = true;
  send_unsent();
}

void ShmRail::offer_region(std::uint64_t key, std::shared_ptr<FileDescriptor> memory) {
  unsent_.push_back({key, std::move(memory)});
  send_unsent();
}

bool ShmRail::send_unsent() noexcept {
  using Kind = ControlMessage::Kind;
  const auto send = [&] {
    // If the socket is full, the sleeper has messages to wake it already.
    if (owes_wake_) send_control(socket_.get(), {.kind = Kind::wake});
    owes_wake_ = false;
    for (; !unsent_.empty(); unsent_.pop_front()) {
      const auto& [key, memory] = unsent_.front();
      if (!send_control(socket_.get(), {.kind = Kind::region, .key = key}, memory->get())) return;
    }
  };
  if (Clock::now() >= paused_until_ && !context_.errors.attempt(send))
    paused_until_ = context_.errors.retry_time();
  const bool is_done = !owes_wake_ && unsent_.empty();
  if (!is_done) context_.needs_attention = context_.has_unsent = true;
  return is_done;
}

void ShmRail::read_socket() {
  while (const std::optional<ReceivedControl> received = receive_control(socket_.get())) {
    // The peer has closed, finalized or died. The launcher deals with a death; the ring stays readable.
    if (received->hung_up) return socket_.watch_for(0);
    if (received->message.kind == ControlMessage::Kind::region) context_.regions.add(peer_, *received);
    refused_ |= received->message.kind == ControlMessage::Kind::refusal;
  }
}

// Once the peer has closed the rail, its memory may hold anything.
bool ShmRail::read_peer(std::span<std::byte> to, std::uint64_t address) {
  if (!traits_.copies_directly || closed_) return false;
  const bool copied = copy_between_processes(process_vm_readv, process_, to, address);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return copied && !peer_has_closed();
}

// Each end sets its own flag and then reads the other's, so either this sees the close or `close` sees this.
bool ShmRail::write_peer(std::span<const std::byte> from, std::uint64_t address) {
  if (!traits_.copies_directly || closed_) return false;
  own_state_.writes_peer = true;
  const bool copied =
      !peer_has_closed() && copy_between_processes(process_vm_writev, process_, from, address);
  own_state_.writes_peer = false;
  return copied;
}

void ShmRail::close() noexcept {
  if (std::exchange(closed_, true)) return;
  own_state_.is_closed = true;
  await_peers_write();
  unsent_.clear();
  shutdown(socket_.get(), SHUT_WR);  // which wakes the peer
}

// The kernel cannot take back a copy that has begun. A peer that dies in one hangs up.
void ShmRail::await_peers_write() const {
  pollfd hang_up{.fd = socket_.get(), .events = POLLRDHUP};
  while (peers_state_.writes_peer && poll(&hang_up, 1, 1) <= 0) {
  }
}

}  // namespace plait::shm
