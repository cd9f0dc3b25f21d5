#include "launcher/plan/cores/idle_cores.hpp"

#include <algorithm>
#include <map>

#include "launcher/plan/cores/binding.hpp"
#include "launcher/plan/hosts/mapping.hpp"

namespace plait {

bool may_use_idle_cores(const BindingRequest& request) {
  return request.threads_per_rank == 0 && request.map_by == Level::automatic && !request.threads_are_cores &&
         !insists_on_binding(request);
}

std::vector<CpuSet> share_idle_cores(std::span<const Cpu> cpus, std::span<const CpuSet> own,
                                     const CoreClaims& claims) {
  std::vector<CpuSet> shares(own.size());
  std::vector<CpuSet> idle = group_by(cpus, Level::core);
  if (own.empty() || idle.size() < 2 * own.size()) return shares;
  const std::set<int> taken = claims.taken();
  std::erase_if(idle, [&](const CpuSet& core) {
    return std::ranges::any_of(core, [&](const Cpu& cpu) { return taken.contains(cpu.number); }) ||
           std::ranges::any_of(own, [&](const CpuSet& set) { return set.front().core == core.front().core; });
  });

  // Equal shares, since ranks with fewer threads would hold the others up.
  const Level reach = own.size() == 1 ? Level::none : Level::socket;
  std::map<int, std::size_t> idle_in_reach;
  std::map<int, std::size_t> ranks_in_reach;
  for (const CpuSet& core : idle) ++idle_in_reach[core.front().at(reach)];
  for (const CpuSet& core : own) ++ranks_in_reach[core.front().at(reach)];
  std::size_t share = idle.size();
  for (const auto& [part, ranks] : ranks_in_reach) share = std::min(share, idle_in_reach[part] / ranks);

  const auto is_near = [&](const Cpu& one, const Cpu& other, Level level) {
    return one.at(level) == other.at(level) && one.at(reach) == other.at(reach);
  };
  std::vector<std::size_t> wanted(own.size(), share);
  for (const Level level : {Level::numa, reach}) {
    for (std::size_t rank = 0; rank < own.size(); ++rank) {
      for (CpuSet& core : idle) {
        if (wanted[rank] == 0 || core.empty() || !is_near(core.front(), own[rank].front(), level)) continue;
        add_cpus(shares[rank], std::exchange(core, {}));
        --wanted[rank];
      }
    }
  }
  return shares;
}

}  // namespace plait
