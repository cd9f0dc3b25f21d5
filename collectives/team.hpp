#pragma once

#include <array>
#include <memory>
#include <optional>

#include "collectives/area_lease.hpp"
#include "collectives/roster.hpp"
#include "collectives/transfer.hpp"
#include "collectives/turn.hpp"

namespace plait::coll {

// What lasts from call to call for a set of ranks that run collectives together: a communicator's group, or
// one level of it.
struct TeamState {
  explicit TeamState(Roster& of_roster) : roster(of_roster) {}
  // For ranks that are no communicator's group.
  explicit TeamState(std::unique_ptr<Roster> own) : roster(*own), own_roster(std::move(own)) {}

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
    AreaSize area = AreaSize::none;        // that it needs
    std::optional<Algorithm> by_messages;  // in its place, while there is none
  };

  Roster& roster;
  int rank = roster.rank;
  int size = roster.group.size();
  int number = 0;  // tells a sequence's teams on one rank apart
  AreaLease lease;
  std::array<Choice, collective_kinds> latest{};
  std::unique_ptr<TeamState> local;  // these two are made on first use
  std::unique_ptr<TeamState> leaders;
  std::unique_ptr<Roster> own_roster;
};

// A set of ranks at work on one call. Algorithms name peers by their ranks in it.
struct Team {
  Team(Call& for_call, TeamState& of_state)
      : call(for_call), state(of_state), rank(state.rank), size(state.size) {}

  const Group& group() const { return state.roster.group; }
  const Criteria& criteria() const { return state.roster.criteria; }
  int job_rank(int peer) const { return peer == replaced ? replacement : group().job_rank(peer); }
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

// Calls that all ranks make in one order, and that can therefore pass through the same shared areas: a
// communicator's blocking calls, its nonblocking calls, or the runs of one persistent request.
struct Sequence : ListHook<> {
  // Puts this rank at the end of that call in each area, for when it has not gone through all the steps.
  void skip_past(std::uint64_t call_number) const noexcept;
  // For reports: a rank of the job that this one waits for in shared memory, or no_rank.
  int awaited() const;

  std::unique_ptr<TeamState> own;
  std::unique_ptr<TeamState> both;  // of an intercommunicator
};

// What the collectives keep with a communicator, from its first one on.
struct CommState final : CommExtension {
  Sequence blocking;
  Sequence nonblocking;
  IntrusiveList<Sequence> persistent;  // the requests own them
  Turn::Line line;                     // the nonblocking calls that may use shared memory, oldest first
  bool has_gaps = false;               // some nonblocking call was aborted
  std::unique_ptr<Neighbors> neighbors;
};

inline CommState& state_of(Comm& comm) {
  if (!comm.collective_state) [[unlikely]]
    comm.collective_state = std::make_unique<CommState>();
  return static_cast<CommState&>(*comm.collective_state);
}

[[gnu::always_inline]] inline Sequence& sequence_of(Call& call) {
  if (call.form == Form::blocking) return state_of(call.comm).blocking;
  return call.form == Form::nonblocking ? state_of(call.comm).nonblocking : *call.own_sequence;
}

std::unique_ptr<TeamState> make_team(Call& call, Group members);
[[gnu::noinline]] TeamState& make_own_team(Call& call);

// The communicator's local group.
[[gnu::always_inline]] inline Team team_of(Call& call) {
  TeamState* own = sequence_of(call).own.get();
  return {call, own != nullptr ? *own : make_own_team(call)};
}

// That too, or both groups of an intercommunicator, in an order that both sides agree on.
Team whole_team_of(Call& call);

// Settles whether a nonblocking call may use shared memory, and if so puts it in line. False if it must await
// its turn, and then call `begin_turn`.
bool take_turn(Call& call, Collective collective, std::size_t bytes);
void begin_turn(const Call& call) noexcept;
// Leaves the shared areas of an aborted call fit for the next.
void skip_shared_steps(const Call& call) noexcept;
// As Sequence::awaited, for any of the communicator's calls.
int awaited_in_shared_memory(const Comm& comm);

}  // namespace plait::coll
