#pragma once

#include <map>
#include <optional>
#include <span>

#include "launcher/plan/machine.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"

namespace plait {

// All that planning needs to know of the batch job that mpirun runs in. Outside one, it has no hosts.
class BatchJob {
 public:
  // Notes go to the warnings of `line`.
  BatchJob(CommandLine& line, const Environment& environment, const Machine& machine);

  // The slots that a job gets if it names no hosts. Empty outside a batch job.
  const HostList& hosts() const { return grant_.hosts; }

  // For each program, its group of a heterogeneous job; or else none. Ask only if the user names no hosts.
  std::vector<HostList> groups_for_programs() const;

  // Whether `name` is mpirun's host. No value: only its address can tell.
  std::optional<bool> is_this_host(std::string_view name) const;

  // Adds what the scheduler or the user allotted to each host, such as its GPUs.
  void allot(std::span<HostPlan> plans) const;

  // Ask once the ranks are placed.
  LauncherKind choose_launcher(std::span<const HostPlan> plans) const;

 private:
  void find_grant();
  void consider(const Scheduler& scheduler, Grant grant);
  void pass_over(const Scheduler& scheduler, std::string_view reason) const;
  void widen_to_all_groups();
  void index_nodes();
  const GrantedNode* node_of(std::string_view name) const;
  std::vector<std::string> take_exported_gpu_variables() const;

  CommandLine& line_;
  const Environment& environment_;
  const Machine& machine_;
  const Scheduler* scheduler_ = nullptr;
  Grant grant_;
  std::multimap<std::string, const GrantedNode*> nodes_by_short_name_;
  std::optional<LauncherKind> forced_launcher_;
};

}  // namespace plait
