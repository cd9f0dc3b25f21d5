#pragma once

#include <map>

#include "base/poller.hpp"
#include "transports/shm/connection.hpp"
#include "transports/shm/region_offers.hpp"
#include "transports/shm/wake_socket.hpp"

namespace plait::shm {

// Takes the calls and the offers of this job's ranks. In a shortage it pauses, and they wait in the kernel,
// with their memory and the frames in it.
class Listener {
 public:
  using OnPeer = std::function<void(int rank, Connection)>;

  Listener(const TransportHost& host, Poller& poller, DeferredErrors& errors, std::string_view name,
           RegionOffers& regions, OnPeer on_peer);

  const std::optional<Instant>& paused_until() const { return paused_until_; }
  void resume();
  // Throws the shortage, if it has outlasted a pause.
  void fail_if_starved() const;
  // Tells those that wait that they wait in vain, and takes no more calls.
  void refuse_all(const WakeSocket& wake_socket) noexcept;

 private:
  template <class Step>
  void pause_unless_done(const Step& step);
  void watch_all_for(std::uint32_t events);
  void accept_caller();
  void read_message(int caller);

  const TransportHost& host_;
  Poller& poller_;
  DeferredErrors& errors_;
  RegionOffers& regions_;
  OnPeer on_peer_;
  Watched socket_;
  FileDescriptor newest_;
  std::map<int, Watched> callers_;  // by descriptor, until their message is read
  std::optional<Instant> paused_until_;
  int pauses_in_a_row_ = 0;
  std::exception_ptr shortage_;
};

}  // namespace plait::shm
