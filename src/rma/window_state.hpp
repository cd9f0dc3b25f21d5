#pragma once

#include <string>
#include <vector>

#include "comm/comm.hpp"
#include "rma/attached_memory.hpp"
#include "rma/neighbourhood.hpp"
#include "rma/protocol.hpp"
#include "rma/reach.hpp"

namespace plait::rma {

enum class Flavor : std::uint8_t { created, allocated, shared, dynamic };

// One rank's part of a window, as all ranks know it.
struct Segment {
  Count size = 0;
  Count unit = 1;
  std::uint32_t number = 0;  // that rank's, for the window
};

// The memory that this process maps for a window.
struct WindowMemory {
  std::unique_ptr<SharedRegion> words;   // of a neighbourhood of one
  std::unique_ptr<SharedRegion> region;  // the segments, after the words of a larger neighbourhood
  Group sharers;                         // the ranks of the job whose segments it has, with this one
  std::vector<std::byte*> bases;         // of those
};

// What all parts of a window on one rank work on.
struct WindowState {
  Engine& engine() const { return protocol.engine(); }
  int job_rank(int rank) const { return comm->group().job_rank(rank); }
  // Such as `window "grid"`.
  const std::string& name() const { return comm->name; }
  // Null unless this process maps it.
  std::byte* base_of(int rank) const;

  UpdateLock update_lock(int place) const { return {neighbours.update_word(place), *this}; }
  // For a wait that cannot progress. Null unless one has died.
  const Fault* death_of_neighbour() const;
  // Returns whether the claim on a neighbour's lock is granted.
  bool pursue(int place, LockClaim& claim) const {
    if (neighbours.window_lock(place).pursue(claim, [this] { return engine().job().now(); })) return true;
    if (claim.deadline) engine().wake_by(*claim.deadline);
    return false;
  }

  // Whether a buffer that is not empty lies in the rank's segment. Of a dynamic window, only its own rank
  // can tell.
  bool holds(int rank, const Buffer& access) const {
    if (flavor == Flavor::dynamic) return attached.holds(access);
    const Count size = segments[rank].size;
    if (access.is_dense()) return offset_of(access) >= 0 && Count(access.bytes) <= size - offset_of(access);
    const std::optional<Bounds> reach = reach_of(access);
    return reach && reach->lower >= 0 && reach->upper <= size;
  }
  // For one that it does not hold.
  std::string describe_overreach(int origin, int target, const Buffer& access) const;

  WindowProtocol& protocol;
  CommRef comm;  // its own
  Flavor flavor;
  std::vector<Segment> segments;
  std::shared_ptr<const WindowMemory> memory;
  Neighbourhood neighbours;
  std::byte* base = base_of(comm->rank());
  AttachedMemory attached{};
  std::uint64_t fences_passed = 0;  // of those that were passed by records
  Fault breakage{};                 // see Window::break_off
};

}  // namespace plait::rma
