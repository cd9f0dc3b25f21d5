#pragma once

#include <memory>

#include "base/deferred_errors.hpp"
#include "plait/transport.hpp"
#include "transports/shm/connection.hpp"
#include "transports/shm/neighbours.hpp"
#include "transports/shm/wake_socket.hpp"

namespace plait::shm {

// What the rails share with their transport.
struct Context {
  explicit Context(const TransportHost& of_host);

  DeferredErrors errors;
  bool needs_attention = true;  // the next poll must read the sockets, and serve the peers that have work
  bool owes_wakes = false;      // some rail does
  const TransportHost& host;
  Neighbours neighbours;
  const std::string address;
  WakeSocket wake_socket;
};

// The two rings between this rank and one other.
class ShmRail final : public Rail {
 public:
  // Of the ring that this rank reads. See RailSet.
  enum class Use : std::uint8_t { recent, none, parking, parked };

  ShmRail(Context& context, int peer, RailTraits traits, Connection connection, RingShape shape);

  std::byte* reserve(std::size_t size) override;
  bool commit(std::size_t size) override;
  bool read_peer(std::span<std::byte> to, std::uint64_t address) override;
  bool write_peer(std::span<const std::byte> from, std::uint64_t address) override;
  void close() noexcept override;

  bool is_closed() const { return closed_; }
  bool peer_has_closed() const { return peers_state_.is_closed.load(); }
  bool peer_has_doorbells() const { return peers_state_.has_doorbells.load(std::memory_order_relaxed); }
  std::uint64_t peers_bit() const { return peers_bit_; }

  bool has_frame() const { return in_.has_frame(); }
  void deliver_frames(TransportHost& host);

  void wake_reader() {
    order_store_before_load();
    if (out_.control().reader_sleeps.load(std::memory_order_relaxed)) [[unlikely]]
      wake(out_.control().reader_sleeps);
  }
  // The same when there is no frame, so that a parked rail stays so.
  void wake_peer() {
    order_store_before_load();
    if (out_.control().reader_sleeps.load(std::memory_order_relaxed)) [[unlikely]]
      wake_without_news();
  }
  void send_owed_wake() noexcept;

  void set_sleeping(bool sleeps);
  void update_sleep_flag() {
    in_.control().reader_sleeps.store(sleeps_ || use >= Use::parking, std::memory_order_release);
  }

  Use use = Use::recent;

 private:
  void order_store_before_load() const {
    if (writers_fence_) [[unlikely]]
      std::atomic_thread_fence(std::memory_order_seq_cst);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  void wake(std::atomic<bool>& sleeps) noexcept;
  void wake_without_news() noexcept;
  Doorbell* peers_doorbell() const { return peer_has_doorbells() ? peers_doorbell_ : nullptr; }
  void send_wake() noexcept;
  std::byte* reserve_shuttle();
  bool commit_shuttle(std::size_t size);
  std::byte* reserve_in_ring(std::size_t size);
  std::byte* reserve_slowly(std::size_t size);
  std::size_t deliver_frame(TransportHost& host);
  void await_peers_write() const;

  RingWriter out_;
  RingReader in_;
  bool writers_fence_;
  bool found_full_ = false;
  bool sleeps_ = false;
  bool closed_ = false;
  bool owes_wake_ = false;
  Shuttles shuttles_;

  Context& context_;
  EndState& own_state_;
  const EndState& peers_state_;
  pid_t process_;
  std::unique_ptr<Mapping> memory_;
  std::string_view peers_address_;
  Doorbell* peers_doorbell_;
  std::uint64_t peers_bit_;
  Instant paused_until_;  // after a shortage in waking
};

}  // namespace plait::shm
