#include "rma/window_state.hpp"

namespace plait::rma {

std::byte* WindowState::base_of(int rank) const {
  const int place = memory->sharers.rank_of(job_rank(rank));
  return place != no_rank ? memory->bases[place] : nullptr;
}

const Fault* WindowState::death_of_neighbour() const {
  FailurePath& failures = engine().failures();
  failures.look_for_deaths();
  for (const FailedPeer& failed : failures.failed_peers()) {
    if (failed.fault.error_class() == ErrorClass::process_failed &&
        neighbours.place_of(failed.peer) != no_rank)
      return &failed.fault;
  }
  return nullptr;
}

std::string WindowState::describe_overreach(int origin, int target, const Buffer& access) const {
  const std::string who = fmt::format("rank {} of {} has asked rank {}, on {}, for", origin, name(), target,
                                      engine().peers().host_name(job_rank(target)));
  const std::optional<Bounds> reach = reach_of(access);
  if (!reach) return fmt::format("{} bytes past the end of the address space; check target_disp", who);
  if (flavor == Flavor::dynamic) {
    return fmt::format(
        "{} the bytes from address {:#x} up to {:#x}, which are not all attached there; target_disp must be "
        "an address that the target took with MPI_Get_address, in memory that it has attached",
        who, reach->lower, reach->upper);
  }
  return fmt::format(
      "{} the bytes from offset {} up to {}, but the window has {} bytes there; check target_disp, which "
      "counts units of {} bytes there, and target_count",
      who, reach->lower, reach->upper, segments[target].size, segments[target].unit);
}

}  // namespace plait::rma
