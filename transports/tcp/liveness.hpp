// Tells a dead path from a slow peer, by asking the peer's kernel and never the peer.
//
// A path is a pair of addresses on two hosts. Whatever any rank hears on it proves it for all. When it has
// been silent, the first rank to notice sends one probe (base/port_probe.hpp). A turn lasts for that one
// probe, so a rank that is stopped holds nothing up. The path is dead when several in a row get no answer.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "base/poller.hpp"
#include "transports/tcp/alarm.hpp"
#include "transports/tcp/descriptor_budget.hpp"
#include "transports/tcp/path_table.hpp"
#include "transports/tcp/routes.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {

class Liveness;

class Path {
 public:
  // While a path is dead, those who wait for it look this often.
  static constexpr std::chrono::milliseconds time_between_looks{250};

  // Without a shared record, this rank finds out by itself.
  Path(Liveness& liveness, PathRecord* shared) : liveness_(liveness), record_(shared ? *shared : own_) {}

  // From now on this rank takes its turns, and probes the port of `route`.
  void watch(const Route& route);
  void hear(Instant time);
  // Learns what a connected socket knows. `repairs` is the caller's to keep for that socket.
  void learn_from(const PathState& socket, std::uint32_t& repairs);
  // A path in use is checked every second.
  void note_use(Instant now) { record_.used.advance_to(now); }

  // Then all should look at their sockets, which may know better.
  bool is_in_doubt() const { return record_.is_in_doubt(); }
  bool is_dead() const { return record_.is_dead(); }
  // Whether the last probe was reset. The peer has ended, or a firewall would reset connections too.
  bool refuses() const { return refuses_; }
  // Whether it has lately lost packets and delivered them on a later try, which a wrong MTU never does.
  bool is_congested(Duration longer_memory = {}) const;
  // Whether one connection gets nowhere. Under congestion, some of many lose any number of tries in a row.
  bool has_lost(const PathState& socket) const { return socket.stuck && !is_congested(socket.timeout); }

 private:
  friend class Liveness;

  struct Probe {
    explicit Probe(Path& path);

    DescriptorBudget::Claim claim;
    Watched socket;  // closed once the outcome is known
    Instant sent;
    bool is_counted = false;
  };

  void tick(Instant now);
  bool is_in_use(Instant now) const;
  Instant silence_ends(Instant now) const;
  Duration length_of_turn(Instant now) const;
  void send_probe();
  void read_answer(Probe& probe);
  void count_misses(Instant now);

  Liveness& liveness_;
  PathRecord own_;
  PathRecord& record_;
  std::optional<Route> route_;
  Duration round_trip_{};
  bool refuses_ = false;
  std::list<Probe> probes_;
};

class Liveness {
 public:
  Liveness(int ranks, DeferredErrors& errors, Poller& poller, Alarm& alarm, DescriptorBudget& descriptors)
      : errors_(errors), poller_(poller), alarm_(alarm), descriptors_(descriptors), table_(ranks) {}

  const HostMemory::Locator& locator() const { return table_.locator(); }
  // Before the first path is asked for.
  void join(const HostMemory::Locator& first_rank) { table_.join(first_rank); }
  // Other hosts may have many more paths than this one, and have to answer the probes of all.
  void expect_paths(int count) { expected_paths_ = count; }

  // Null for loopback, which cannot fail.
  Path* path_of(const Route& route);
  bool has_doubts() const;
  void tick(Instant now);

  // Closing takes packets, so the idle connections of a host take turns. Rings when it is time to ask again.
  bool may_close_idle_connection(Instant now);

 private:
  friend class Path;

  Duration idle_interval() const;

  DeferredErrors& errors_;
  Poller& poller_;
  Alarm& alarm_;
  DescriptorBudget& descriptors_;
  PathTable table_;
  int expected_paths_ = 0;
  std::map<std::pair<IpAddress, IpAddress>, Path> paths_;
  std::optional<Instant> turn_to_close_;
};

}  // namespace plait::tcp
