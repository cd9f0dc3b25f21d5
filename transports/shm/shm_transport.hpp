#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/backoff.hpp"
#include "base/settings.hpp"
#include "transports/shm/listener.hpp"
#include "transports/shm/rail_set.hpp"

namespace plait::shm {

class ShmTransport final : public Transport, private SharedMemory {
 public:
  ShmTransport(TransportHost& host, const Settings& settings, bool watches_peers);
  // A caller has its rail already, and would never learn that nobody reads it.
  ~ShmTransport() override { listener_.refuse_all(context_.wake_socket); }

  std::string address() const override { return context_.address; }
  bool may_reach(int peer) const override { return host_.is_local(peer); }
  void connect(int peer) override;
  bool poll() override;
  bool arm(Wakeups& wakeups) override;
  void disarm() override;
  SharedMemory* shared_memory() override { return this; }

 private:
  struct Link {
    std::unique_ptr<ShmRail> rail;  // once either rank's call has got through
    bool is_announced = false;

    // The rest serves until there is a rail.
    bool is_asked_for = false;  // by the engine, which must then hear of a failure
    std::string failure;
    Instant next_call;
    Backoff redials{std::chrono::milliseconds(1), DeferredErrors::pause};
  };

  std::unique_ptr<SharedRegion> create(std::uint64_t key, std::size_t size,
                                       std::span<const int> peers) override;
  std::unique_ptr<SharedRegion> attach(int owner, std::uint64_t key) override;
  void wake(int peer) override;

  void learn_neighbours();
  bool has_neighbours() const { return links_.size() != 1; }
  Link& link_to(int peer) { return links_[context_.neighbours.place_of(peer)]; }
  void add_pending(int peer);
  void call(int peer);
  bool take_waiting_calls();
  void adopt(int peer, Connection connection);
  void wake_by_calling(int peer) noexcept;
  void set_sleeping(bool sleeps);

  bool poll_fully(bool looks_at_rails);
  bool housekeeping_is_due(bool looks_at_rails);
  int read_sockets();
  // These return whether anything moved.
  bool keep_house();
  bool serve_pending();
  bool serve_rails();
  bool calls_the_roll();
  bool serve(int peer);
  void give_up();

  TransportHost& host_;
  RailSet rails_;
  bool expects_messages_ = true;  // a neighbour may yet call, or a region is awaited
  unsigned polls_ = 0;
  Instant last_look_{};
  Instant last_news_{};
  Context context_;

  const bool single_copy_;
  const bool watches_peers_;
  Instant next_roll_call_{};
  Poller poller_{context_.errors};  // has the listener and its callers
  RegionOffers regions_;
  UnsentOffers offers_;
  ControlSender sender_{host_};
  Listener listener_;
  std::size_t retired_ = 0;  // rails that were closed
  bool sleeps_ = false;
  bool was_woken_ = false;  // for new room or a store, which the next poll reports

  std::vector<Link> links_;   // by place; empty until the neighbours are known
  std::vector<int> pending_;  // peers to call, or to tell the engine of
};

}  // namespace plait::shm
