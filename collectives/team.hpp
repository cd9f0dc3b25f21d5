#pragma once

#include <array>
#include <memory>
#include <vector>

#include "collectives/selection.hpp"
#include "collectives/transfer.hpp"

namespace plait::coll {

class SharedArea;
struct Levels;

// What lasts from call to call for a set of ranks that run collectives together: a communicator's group, or
// one level of it.
struct TeamState {
  TeamState(const PeerDirectory& peers, Group members, int own_rank);
  ~TeamState();

  // The part of the Criteria that differs from call to call.
  struct CallCriteria {
    std::size_t bytes = ~std::size_t{0};
    bool may_share_memory = false;
    bool even = false;
    bool predefined = false;
    bool commutative = false;

    bool operator==(const CallCriteria&) const = default;
  };
  struct Choice {
    CallCriteria of_call;
    Algorithm algorithm{};
  };

  // For reports: a rank of the job that this one waits for in shared memory, or no_rank.
  int awaited() const;

  Group group;
  int rank;
  int number = 0;  // below 8; tells a communicator's teams on one rank apart
  bool awaits_region = false;
  Criteria criteria;  // as far as it is the same for all calls
  std::array<Choice, collective_kinds> latest{};
  std::unique_ptr<Levels> levels;    // made on first use
  std::unique_ptr<SharedArea> area;  // likewise
};

// A team's ranks by domain: by host, or by package if there is one host. Domains are in the order of their
// lowest ranks, which lead them.
struct Levels {
  struct Place {
    int domain;
    int rank;  // in the domain
  };

  int domains() const { return static_cast<int>(starts.size()) - 1; }
  Place place_of(int rank) const;

  Group order;                // lists the team's ranks, one domain after another
  std::vector<Count> starts;  // of each domain in that list, and its end
  bool is_blocked = false;    // the list is in rank order
  std::unique_ptr<TeamState> local;
  std::unique_ptr<TeamState> leaders;  // its `rank` is this rank's domain
};

// A set of ranks at work on one call. Algorithms name peers by their ranks in it.
struct Team {
  Team(Call& for_call, TeamState& of_state)
      : call(for_call), state(of_state), rank(state.rank), size(state.group.size()) {}

  int job_rank(int peer) const { return peer == replaced ? replacement : state.group.job_rank(peer); }
  // Counted round the ring. `distance` is at most the size, either way.
  int ahead(int distance) const { return (rank + distance + size) % size; }

  Transfer send(int peer, const Buffer& data) const { return Transfer::send(call, job_rank(peer), data); }
  Transfer receive(int peer, const Buffer& buffer) const {
    return Transfer::receive(call, job_rank(peer), buffer);
  }

  Call& call;
  TeamState& state;
  int rank;
  int size;
  int replaced = no_rank;  // a leader whose part a root plays
  int replacement = 0;
};

inline Call& call_of(const Team& team) { return team.call; }

// The two levels of a team for one root, which leads its own domain.
struct Subteams {
  Subteams(const Team& team, int root);

  const Levels& levels;
  Team local;
  Team leaders;  // only for a rank that leads
  int local_root = 0;
  int leaders_root = 0;
  bool leads = false;
};

// What the collectives keep with a communicator, from its first one on.
struct CommState final : CommExtension {
  std::unique_ptr<TeamState> own;
  std::unique_ptr<TeamState> both;  // of an intercommunicator
  std::unique_ptr<Neighbors> neighbors;
};

inline CommState& state_of(Comm& comm) {
  if (!comm.collective_state) [[unlikely]]
    comm.collective_state = std::make_unique<CommState>();
  return static_cast<CommState&>(*comm.collective_state);
}

std::unique_ptr<TeamState> make_team(Call& call, Group members);
[[gnu::cold]] TeamState& make_own_team(Call& call);

// The communicator's local group.
[[gnu::always_inline]] inline Team team_of(Call& call) {
  const auto* state = static_cast<const CommState*>(call.comm.collective_state.get());
  return {call, state != nullptr && state->own ? *state->own : make_own_team(call)};
}

// That too, or both groups of an intercommunicator, in an order that both sides agree on.
Team whole_team_of(Call& call);

// Puts this rank at the end of an aborted call in each of the communicator's shared areas.
void skip_shared_steps(const Call& call) noexcept;
// All ranks must do it between the same two calls. The next one opens new areas.
void close_shared_areas(Comm& comm) noexcept;

}  // namespace plait::coll
