#pragma once

#include <span>
#include <string>
#include <vector>

#include "launcher/job_plan.hpp"

namespace plait {

// A hardware thread. All but `number` are hwloc's logical numbers.
struct Cpu {
  int number = 0;  // the kernel's
  int thread = 0;
  int core = 0;
  int core_on_socket = 0;
  int l2cache = 0;  // where hwloc knows of none: the core
  int l3cache = 0;  // likewise: the NUMA domain
  int numa = 0;
  int socket = 0;

  int at(BindingRequest::Level level) const;
};

using CpuSet = std::vector<Cpu>;

struct Topology {
  CpuSet cpus;          // those in this process's mask, neighbours together
  bool is_real = true;  // false if hwloc was given another machine's, as with HWLOC_SYNTHETIC
};

// A domain is a part of a host that may hold several cores.
inline bool is_domain(BindingRequest::Level level) { return level > BindingRequest::Level::core; }
inline bool is_cache(BindingRequest::Level level) {
  return is_domain(level) && level < BindingRequest::Level::numa;
}

// Caches take longer to find than all else. Changes the process's environment for a moment, so call it before
// any thread starts.
Topology load_topology(bool with_caches = false);

inline void add_cpus(CpuSet& set, std::span<const Cpu> more) {
  set.insert(set.end(), more.begin(), more.end());
}

// Those of `cpus` that share a core, a socket and so on with `cpu`.
CpuSet part_around(const Cpu& cpu, std::span<const Cpu> cpus, BindingRequest::Level level);

// One set for each core, socket and so on that has any of `cpus`.
std::vector<CpuSet> group_by(std::span<const Cpu> cpus, BindingRequest::Level level);

// The numbers of the cores, sockets and so on, such as "0-3,8".
std::string numbers_at(std::span<const Cpu> cpus, BindingRequest::Level level);

// Such as "cores 0-1", or "cores 0-1 (CPUs 0-1,8-9)" where the kernel's numbers differ.
std::string describe_cpus(std::span<const Cpu> cpus);

}  // namespace plait
