#pragma once

#include <memory>
#include <vector>

#include "collectives/selection.hpp"
#include "comm/comm.hpp"
#include "engine/engine.hpp"

namespace plait::coll {

struct Levels;

// Where a set of ranks lies. All communicators of one group share it.
struct Roster final : CommExtension {
  Roster(const PeerDirectory& peers, Group members, int own_rank);
  ~Roster() override;

  Group group;
  int rank;
  Criteria criteria;               // as far as it is the same for all calls
  std::unique_ptr<Levels> levels;  // made on first use
};

// A roster's ranks by domain: by host, or by package if there is one host. Domains are in the order of their
// lowest ranks, which lead them.
struct Levels {
  struct Place {
    int domain;
    int rank;  // in the domain
  };

  Levels(const PeerDirectory& peers, const Roster& whole);

  int domains() const { return static_cast<int>(starts.size()) - 1; }
  Place place_of(int rank) const;

  Group order;                // lists the roster's ranks, one domain after another
  std::vector<Count> starts;  // of each domain in that list, and its end
  bool is_blocked = false;    // the list is in rank order
  std::unique_ptr<Roster> local;
  std::unique_ptr<Roster> leaders;  // its `rank` is this rank's domain
};

}  // namespace plait::coll
