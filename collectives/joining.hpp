// How two groups that have no communicator in common make an intercommunicator. Their leaders introduce
// them to each other. Unless all are ranks of one job, they then start transports for a new domain.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectives/team.hpp"

namespace plait::coll {

// The way from one leader to the other.
class LeaderLine {
 public:
  virtual ~LeaderLine() = default;
  // If that fails, it sets `fault`, which the leader's whole group then gets.
  virtual Task swap(Call& call, const std::string& outgoing, std::string* incoming) = 0;
  // Both leaders have it after a swap, and no stranger does.
  virtual const Secret& key() const = 0;

  Fault fault;
};

struct DomainPlan {
  std::vector<ProcessName> members;
  int rank;
  Secret secret;
  bool spans_hosts;
};

// A domain whose transports run, but do not know their peers' addresses yet.
class PendingDomain {
 public:
  virtual ~PendingDomain() = default;
  virtual std::string card() const = 0;
  // Takes every member's card. This rank then stays in the domain until its last DomainRef has gone.
  virtual Domain& open(std::vector<std::string> cards) = 0;
};

// The runtime supplies the real thing, and the simulator its own.
class DomainFactory {
 public:
  virtual std::unique_ptr<PendingDomain> begin_domain(DomainPlan plan) = 0;

 protected:
  ~DomainFactory() = default;
};

// For a team whose leader has opened the call's bridge.
Task join_over_bridge(Team team, int leader, CommRef* made);
// A collective on an intracommunicator. `line` is for the leader.
Task join_over_line(Call& call, int leader, LeaderLine* line, CommRef* made);

// Collectives for what goes with that. The first gives all ranks the root's text. The second waits for all
// ranks of both groups, and leaves `holds` true if it was so on each.
Task share_text(Call& call, int root, std::string* text);
Task holds_everywhere(Call& call, bool* holds);

}  // namespace plait::coll
