#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/deferred_errors.hpp"
#include "base/file_descriptor.hpp"
#include "transports/fabric/fabric_rail.hpp"
#include "transports/fabric/stall_watch.hpp"

namespace plait::fabric {

// Rails over any library that provides Endpoints.
//
// Libraries cannot tell a dead path from a peer that is not calling them, and some retry for ever. So rails
// send pings, and a responder thread answers those, and hellos, while the rank computes. It never calls the
// engine: what else arrives waits for the next poll. One lock keeps it apart from the engine's calls.
class FabricTransport final : public Transport, private PortListener {
 public:
  FabricTransport(TransportHost& host, const DeviceFinder& find_devices);
  ~FabricTransport() override;

  std::string address() const override { return encode(card_); }
  bool may_reach(int /*peer*/) const override { return true; }  // if not, connect says why
  void connect(int peer) override;
  bool poll() override;
  bool arm(Wakeups& wakeups) override;
  void disarm() override;
  bool awaits_answer(int peer) const override;
  bool shut_down() override;

  // The rest is for the rails.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const { return std::unique_lock(mutex_); }
  TransportHost* polling_host() const { return polling_host_; }  // null in the responder's polls
  std::uint64_t polls() const { return polls_; }
  DeferredErrors& errors() { return errors_; }
  // Whether this process had too few descriptors for a new connection, when a rail last needed one.
  bool is_starved() const { return is_starved_; }
  int rank() const { return rank_; }
  std::uint64_t token() const { return card_.token; }
  bool is_leaving() const { return leaving_since_.has_value(); }
  int ticks_to_connect() const { return ticks_to_connect_; }
  int ticks_to_answer() const { return ticks_to_answer_; }
  std::span<FabricRail* const> rails_to(int peer) const { return peers_.at(peer).rails; }

  void schedule(FabricRail& rail);
  void reached(int peer);
  void note_lost_rail();
  void frames_come_from(const Port& port) { frame_port_ = &port; }
  // Breaks every rail that has used it.
  void destroy_chunk_endpoint(Port& port, const std::string& cause);

 private:
  struct Peer {
    std::vector<FabricRail*> rails;
    bool asked_for = false;
    bool answered = false;  // with rail_up or unreachable
  };

  void open_ports(std::span<const DeviceOpener> devices);
  void warn_of_locked_memory();
  PortPairs port_pairs(int peer) const;
  std::string why_hopeless(int peer) const;
  void start_rails_to(int peer);
  FabricRail& rail_for(Port& port, FabricRail::Remote remote);

  void message_arrived(const MessageHeader& header, std::span<const std::byte> payload) override;
  void send_failed(FabricRail& rail, std::uint32_t epoch, const char* cause) override;
  void hello_arrived(std::span<const std::byte> payload);

  void ring_doorbell();
  bool progress(Instant now, bool thorough);
  bool serve_scheduled(Instant now);
  bool poll_unguarded();
  void tick();
  void check_descriptors();
  bool report_unreachable();
  void respond();

  TransportHost& host_;
  int rank_;
  int size_;
  int ticks_to_connect_;
  int ticks_to_answer_;
  RankCard card_;
  std::optional<StallWatch> stall_watch_;  // before the ports, so that it sees them close
  std::vector<std::unique_ptr<Port>> ports_;
  std::vector<std::unique_ptr<FabricRail>> rails_;  // by ticket
  std::unordered_map<int, Peer> peers_;
  std::set<std::string, std::less<>> hosts_reached_;
  std::set<std::string, std::less<>> hosts_missed_;
  std::vector<std::pair<int, std::string>> unreachable_;  // peers and causes that the engine has yet to hear
  std::vector<FabricRail*>
      scheduled_;  // rails with work that no arriving message will prompt; has room for all
  const Port* frame_port_ = nullptr;

  TransportHost* polling_host_ = nullptr;
  DeferredErrors errors_;
  bool is_starved_ = false;
  std::uint64_t polls_ = 0;
  Instant last_poll_;
  Instant next_tick_;
  std::optional<Instant> leaving_since_;
  bool armed_ = false;
  bool has_slept_ = false;  // since the last poll
  bool doorbell_rang_ = false;
  FileDescriptor doorbell_;  // tells a sleeper that a rail was scheduled

  mutable std::recursive_mutex mutex_;
  std::condition_variable_any stop_requested_;
  bool stopping_ = false;
  std::thread responder_;
};

}  // namespace plait::fabric
