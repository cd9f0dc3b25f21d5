#include "transports/shm/shm_rail.hpp"

#include <sys/uio.h>

#include <thread>

#include "base/valgrind.hpp"
#include "transports/shm/address.hpp"

namespace plait::shm {
namespace {

// A poll leaves a busy ring after this many frames, so that the others get their turn.
constexpr int frames_per_poll = 128;
// It leaves after this many bytes too. They may have ended the program's wait, and the peer's next message
// would then come before its receive, and be copied once more.
constexpr std::size_t bytes_per_poll = 16 << 10;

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

bool takes_turn_to_wake(Doorbell& doorbell) {
  return doorbell.sleeps.load() && doorbell.sleeps.exchange(false);
}

}  // namespace

Context::Context(const TransportHost& of_host)
    : host(of_host),
      neighbours(host),
      address(make_address(neighbours.doorbell_memory())),
      wake_socket(address) {}

ShmRail::ShmRail(Context& context, int peer, RailTraits traits, Connection connection, RingShape shape)
    : Rail(peer, std::move(traits)),
      out_(connection.own_ring(), shape),
      in_(connection.peers_ring(), shape),
      writers_fence_(!context.host.sleepers_fence_for_all()),
      shuttles_(connection.shuttles()),
      context_(context),
      own_state_(connection.own_state()),
      peers_state_(connection.peers_state()),
      process_(connection.process),
      memory_(std::move(connection.memory)),
      peers_address_(context.host.address_of(peer)),
      peers_doorbell_(context.neighbours.doorbell_of(peer)),
      peers_bit_(context.neighbours.bit_of(peer)) {
  own_state_.has_doorbells = peers_doorbell_ != nullptr;
}

std::byte* ShmRail::reserve(std::size_t size) {
  if (shuttles_.can_carry(size)) [[unlikely]]
    return reserve_shuttle();
  return reserve_in_ring(size);
}

[[gnu::noinline]] std::byte* ShmRail::reserve_shuttle() {
  return reserve_in_ring(Shuttles::ticket_size) != nullptr ? shuttles_.room() : nullptr;
}

[[gnu::always_inline]] inline std::byte* ShmRail::reserve_in_ring(std::size_t size) {
  std::byte* room = out_.reserve(size);
  return room != nullptr ? room : reserve_slowly(size);
}

[[gnu::noinline]] std::byte* ShmRail::reserve_slowly(std::size_t size) {
  found_full_ = true;
  if (sleeps_) set_sleeping(true);
  return out_.reserve(size);
}

bool ShmRail::commit(std::size_t size) {
  if (shuttles_.can_carry(size)) [[unlikely]]
    return commit_shuttle(size);
  out_.commit(size);
  wake_reader();
  return false;
}

// Apart, so that a small frame's commit saves no registers.
[[gnu::noinline]] bool ShmRail::commit_shuttle(std::size_t size) {
  shuttles_.send(size, out_.reserve(Shuttles::ticket_size));
  out_.commit(Shuttles::ticket_size, true);
  wake_reader();
  return false;
}

// Returns its size.
[[gnu::always_inline]] inline std::size_t ShmRail::deliver_frame(TransportHost& host) {
  const std::span<const std::byte> entry = in_.front();
  const bool is_ticket = in_.front_is_ticket();
  const std::span<const std::byte> frame = is_ticket ? shuttles_.cargo(entry.data()) : entry;
  RingReader::prefetch(frame);
  if (!closed_) host.frame_arrived(*this, frame);
  if (is_ticket) shuttles_.keep(entry.data());
  in_.pop(entry.size());
  return frame.size();
}

void ShmRail::deliver_frames(TransportHost& host) {
  out_.end_burst();
  int frames = 0;
  std::size_t bytes = 0;
  do {
    bytes += deliver_frame(host);
  } while (++frames < frames_per_poll && bytes < bytes_per_poll && in_.has_frame());
  order_store_before_load();
  if (in_.control().writer_sleeps.load(std::memory_order_relaxed)) [[unlikely]]
    wake(in_.control().writer_sleeps);
}

void ShmRail::set_sleeping(bool sleeps) {
  sleeps_ = sleeps;
  update_sleep_flag();
  if (found_full_) out_.control().writer_sleeps.store(sleeps, std::memory_order_relaxed);
}

// The peer says that it sleeps and then looks at every ring, so one of the two sees the other.
void ShmRail::wake(std::atomic<bool>& sleeps) noexcept {
  if (!sleeps.exchange(false, std::memory_order_acquire)) return;
  Doorbell* doorbell = peers_doorbell();
  if (doorbell != nullptr) doorbell->rung |= context_.neighbours.bit_of(context_.host.rank());
  if (doorbell == nullptr || takes_turn_to_wake(*doorbell)) send_wake();
}

void ShmRail::wake_without_news() noexcept {
  Doorbell* doorbell = peers_doorbell();
  if (doorbell == nullptr) return wake(out_.control().reader_sleeps);
  if (takes_turn_to_wake(*doorbell)) send_wake();
}

void ShmRail::send_wake() noexcept {
  owes_wake_ = true;
  send_owed_wake();
}

void ShmRail::send_owed_wake() noexcept {
  if (owes_wake_ && (paused_until_ == Instant() || Clock::now() >= paused_until_)) {
    owes_wake_ = !context_.errors.attempt([&] { context_.wake_socket.wake(peers_address_); });
    paused_until_ = owes_wake_ ? context_.errors.retry_time() : Instant();
  }
  if (owes_wake_) context_.needs_attention = context_.owes_wakes = true;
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
  const PaddingAllowed padding(from);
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
  if (Doorbell* doorbell = peers_doorbell())
    doorbell->rung |= context_.neighbours.bit_of(context_.host.rank());
  send_wake();
}

// The kernel cannot take back a copy that has begun. A peer that dies in one loses its socket.
void ShmRail::await_peers_write() const {
  for (bool lives = true; lives && peers_state_.writes_peer;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    context_.errors.attempt_quietly([&] { lives = context_.wake_socket.wake(peers_address_); });
  }
}

}  // namespace plait::shm
