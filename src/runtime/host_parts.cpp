#include "runtime/host_parts.hpp"

#include <hwloc.h>

#include <memory>

#include "base/error.hpp"

namespace plait {

std::optional<int> first_cpu_of_own(HostPart part) {
  constexpr hwloc_obj_type_t types[] = {HWLOC_OBJ_PU,      HWLOC_OBJ_CORE,    HWLOC_OBJ_L1CACHE,
                                        HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_NUMANODE};
  constexpr const char* action = "read this host's topology";
  hwloc_topology_t topology = nullptr;
  checked(hwloc_topology_init(&topology), action);
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology, hwloc_topology_destroy);
  // Ranks in different cgroups must see the same parts. The x86 component would move this thread over every
  // CPU.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  checked(hwloc_topology_load(topology), action);

  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> cpus(hwloc_bitmap_alloc(),
                                                                       hwloc_bitmap_free);
  if (!cpus) throw std::bad_alloc();
  checked(hwloc_get_cpubind(topology, cpus.get(), HWLOC_CPUBIND_THREAD), "read this thread's binding");
  const hwloc_obj* first =
      hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus.get(), types[std::size_t(part)], nullptr);
  if (first == nullptr || hwloc_bitmap_isincluded(cpus.get(), first->cpuset) == 0) return std::nullopt;
  return hwloc_bitmap_first(first->cpuset);
}

}  // namespace plait
