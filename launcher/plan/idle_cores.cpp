#include "launcher/plan/idle_cores.hpp"

#include <algorithm>

#include "launcher/plan/binding.hpp"
#include "launcher/plan/mapping.hpp"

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

  std::vector<std::size_t> wanted(own.size(), idle.size() / own.size());
  for (const Level level : {Level::numa, Level::socket, Level::none}) {
    for (std::size_t rank = 0; rank < own.size(); ++rank) {
      for (CpuSet& core : idle) {
        if (wanted[rank] == 0 || core.empty() || core.front().at(level) != own[rank].front().at(level))
          continue;
        add_cpus(shares[rank], std::exchange(core, {}));
        --wanted[rank];
      }
    }
  }
  return shares;
}

}  // namespace plait
