#pragma once

#include <deque>
#include <memory>

#include "base/poller.hpp"
#include "plait/transport.hpp"
#include "transports/shm/connection.hpp"
#include "transports/shm/region_offers.hpp"

namespace plait::shm {

// What the rails share with their transport.
struct Context {
  DeferredErrors errors;
  Poller poller{errors};  // has the listener and every connection
  RegionOffers regions;
  bool needs_attention = true;  // the next poll must read the sockets, and serve the peers that have work
  bool has_unsent = false;      // a rail may have control messages left to send
};

// The two rings between this rank and one other, and their control socket.
class ShmRail final : public Rail {
 public:
  ShmRail(Context& context, int peer, RailTraits traits, Connection connection, RingShape shape,
          bool writers_fence);

  std::byte* reserve(std::size_t size) override;
  bool commit(std::size_t size) override;
  bool read_peer(std::span<std::byte> to, std::uint64_t address) override;
  bool write_peer(std::span<const std::byte> from, std::uint64_t address) override;
  void close() noexcept override;

  bool is_closed() const { return closed_; }
  bool peer_has_joined() const { return peers_state_.has_joined.load(std::memory_order_relaxed); }
  bool peer_has_closed() const { return refused_ || peers_state_.is_closed.load(); }

  void offer_region(std::uint64_t key, std::shared_ptr<FileDescriptor> memory);
  // Returns whether every control message has left.
  bool send_unsent() noexcept;

  bool has_frame() const { return in_.has_frame(); }
  void deliver_frames(TransportHost& host);

  void wake_reader() {
    order_store_before_load();
    if (out_.control().reader_sleeps.load(std::memory_order_relaxed)) [[unlikely]]
      wake(out_.control().reader_sleeps);
  }
  void set_sleeping(bool sleeps);

 private:
  struct UnsentOffer {
    std::uint64_t key;
    std::shared_ptr<FileDescriptor> memory;
  };

  void order_store_before_load() const {
    if (writers_fence_) [[unlikely]]
      std::atomic_thread_fence(std::memory_order_seq_cst);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  void wake(std::atomic<bool>& sleeps) noexcept;
  std::byte* reserve_slowly(std::size_t size);
  void read_socket();
  void await_peers_write() const;

  RingWriter out_;
  RingReader in_;
  bool writers_fence_;
  bool found_full_ = false;
  bool sleeps_ = false;
  bool closed_ = false;
  bool refused_ = false;
  bool owes_wake_ = false;

  Context& context_;
  EndState& own_state_;
  const EndState& peers_state_;
  pid_t process_;
  std::unique_ptr<Mapping> memory_;
  Watched socket_;
  std::deque<UnsentOffer> unsent_;
  Instant paused_until_;  // after a shortage in sending
};

}  // namespace plait::shm
