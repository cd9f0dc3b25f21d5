#pragma once

#include <span>
#include <vector>

#include "base/deferred_errors.hpp"
#include "transports/tcp/routes.hpp"

namespace plait::tcp {

// Tells a dead path from a slow peer, by asking the peer's kernel and never the peer.
//
// Keep-alives make an idle connection hear something every second. A longer silence means a lost packet, a
// dead path, or a peer that does not read, in which case the kernel asks ever more rarely. Probes over the
// same route then decide (base/port_probe.hpp).
class Liveness {
 public:
  Liveness(DeferredErrors& errors, int frame_socket, std::chrono::seconds probe_interval);

  Instant next_check() const { return next_check_; }
  // `sockets` are all of the rail's.
  bool finds_dead(Instant now, const Route& route, std::span<const int> sockets);

 private:
  void read_probes(Instant now);

  DeferredErrors& errors_;
  std::chrono::seconds probe_interval_;
  Duration round_trip_;
  Instant next_check_;
  Instant last_answer_;                 // to a probe
  std::vector<FileDescriptor> probes_;  // unanswered; empty ones failed at once
};

}  // namespace plait::tcp
