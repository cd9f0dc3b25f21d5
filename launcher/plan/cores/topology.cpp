#include "launcher/plan/cores/topology.hpp"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>

#include "base/environment.hpp"
#include "base/error.hpp"

namespace plait {
namespace {

using HwlocTopology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;
using HwlocBitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

// hwloc's plug-ins, for PCI, OpenCL and X displays, take longer to load than a whole job takes to start.
HwlocTopology open_without_plugins() {
  constexpr const char* path_variable = "HWLOC_PLUGINS_PATH";
  const bool was_set = std::getenv(path_variable) != nullptr;
  setenv(path_variable, "", 0);
  hwloc_topology_t topology = nullptr;
  const int result = hwloc_topology_init(&topology);
  if (!was_set) unsetenv(path_variable);
  checked(result, "start hwloc");
  return {topology, hwloc_topology_destroy};
}

HwlocTopology discover_cores(bool with_caches) {
  HwlocTopology topology = open_without_plugins();
  // The x86 component visits every CPU, to learn what Linux tells too.
  hwloc_topology_set_components(topology.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (!with_caches) hwloc_topology_set_cache_types_filter(topology.get(), HWLOC_TYPE_FILTER_KEEP_NONE);
  checked(hwloc_topology_load(topology.get()), "read this host's topology (--bind-to none does without)");
  return topology;
}

std::optional<int> index_holding(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_obj_t thread) {
  for (hwloc_obj_t object = nullptr;
       (object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr;) {
    if (hwloc_bitmap_isset(object->cpuset, thread->os_index) != 0) return object->logical_index;
  }
  return std::nullopt;
}

Cpu locate_cpu(hwloc_topology_t machine, hwloc_obj_t thread) {
  const auto holder = [&](hwloc_obj_type_t type) { return index_holding(machine, type, thread); };
  const auto after_all = [&](hwloc_obj_type_t type) {
    return std::max(0, hwloc_get_nbobjs_by_type(machine, type));
  };
  Cpu cpu{.number = static_cast<int>(thread->os_index), .thread = static_cast<int>(thread->logical_index)};
  cpu.core = holder(HWLOC_OBJ_CORE).value_or(cpu.thread);
  cpu.socket = holder(HWLOC_OBJ_PACKAGE).value_or(0);
  // A cgroup may allow a CPU and hide its memory.
  cpu.numa = holder(HWLOC_OBJ_NUMANODE).value_or(after_all(HWLOC_OBJ_NUMANODE) + cpu.socket);
  cpu.l2cache = holder(HWLOC_OBJ_L2CACHE).value_or(after_all(HWLOC_OBJ_L2CACHE) + cpu.core);
  cpu.l3cache = holder(HWLOC_OBJ_L3CACHE).value_or(after_all(HWLOC_OBJ_L3CACHE) + cpu.numa);
  return cpu;
}

// hwloc takes every XML file for another machine's, though sites use one to save each job the discovery.
bool describes_this_host(hwloc_topology_t machine) {
  if (hwloc_topology_is_thissystem(machine) != 0) return true;
  const char* name = hwloc_obj_get_info_by_name(hwloc_get_root_obj(machine), "HostName");
  return std::getenv("HWLOC_THISSYSTEM") == nullptr && name != nullptr &&
         (name == host_name() ||
          hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(machine)) == sysconf(_SC_NPROCESSORS_ONLN));
}

Topology discover_topology(bool with_caches) {
  const HwlocTopology owner = discover_cores(with_caches);
  hwloc_topology_t machine = owner.get();
  Topology topology{.is_real = describes_this_host(machine)};
  std::map<int, int> first_cores;  // of each socket
  for (hwloc_obj_t thread = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); thread != nullptr;
       thread = thread->next_cousin) {
    Cpu& cpu = topology.cpus.emplace_back(locate_cpu(machine, thread));
    cpu.core_on_socket = cpu.core - first_cores.emplace(cpu.socket, cpu.core).first->second;
  }
  return topology;
}

// A daemon binds every job that is spawned on its host, and a discovery takes longer than all else in a
// spawn.
const Topology& whole_topology(bool with_caches) {
  static std::map<std::pair<bool, Environment>, Topology> known;
  Environment directions = current_environment();
  std::erase_if(directions, [](const auto& variable) { return !variable.first.starts_with("HWLOC_"); });
  const std::pair key(with_caches, std::move(directions));
  if (!known.contains(key)) known.emplace(key, discover_topology(with_caches));
  return known.at(key);
}

}  // namespace

int Cpu::at(BindingRequest::Level level) const {
  switch (level) {
    case BindingRequest::Level::hwthread:
      return number;
    case BindingRequest::Level::core:
      return core;
    case BindingRequest::Level::l2cache:
      return l2cache;
    case BindingRequest::Level::l3cache:
      return l3cache;
    case BindingRequest::Level::numa:
      return numa;
    case BindingRequest::Level::socket:
      return socket;
    default:
      return 0;
  }
}

Topology load_topology(bool with_caches) {
  std::array<cpu_set_t, 8> mask{};
  checked(sched_getaffinity(0, sizeof mask, mask.data()), "read this process's CPU mask");
  Topology topology = whole_topology(with_caches);
  std::erase_if(topology.cpus, [&](const Cpu& cpu) {
    return topology.is_real && !CPU_ISSET_S(cpu.number, sizeof mask, mask.data());
  });
  if (topology.cpus.empty())
    fail("hwloc finds none of the CPUs that this process may use; try --bind-to none");
  return topology;
}

std::vector<CpuSet> group_by(std::span<const Cpu> cpus, BindingRequest::Level level) {
  std::map<int, std::size_t> places;
  std::vector<CpuSet> groups;
  for (const Cpu& cpu : cpus) {
    const auto [place, is_new] = places.emplace(cpu.at(level), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(cpu);
  }
  return groups;
}

std::string numbers_at(std::span<const Cpu> cpus, BindingRequest::Level level) {
  const HwlocBitmap numbers(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const Cpu& cpu : cpus) hwloc_bitmap_set(numbers.get(), cpu.at(level));
  std::string text(hwloc_bitmap_list_snprintf(nullptr, 0, numbers.get()), '\0');
  hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, numbers.get());
  return text;
}

CpuSet part_around(const Cpu& cpu, std::span<const Cpu> cpus, BindingRequest::Level level) {
  CpuSet part;
  std::ranges::copy_if(cpus, std::back_inserter(part),
                       [&](const Cpu& other) { return other.at(level) == cpu.at(level); });
  return part;
}

std::string describe_cpus(std::span<const Cpu> cpus) {
  const std::string cores = numbers_at(cpus, BindingRequest::Level::core);
  const std::string threads = numbers_at(cpus, BindingRequest::Level::hwthread);
  return cores == threads ? fmt::format("cores {}", cores)
                          : fmt::format("cores {} (CPUs {})", cores, threads);
}

}  // namespace plait
