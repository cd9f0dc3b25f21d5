#include "launcher/plan/allocation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/batch_job.hpp"
#include "launcher/plan/host_file.hpp"

namespace plait {
namespace {

// With more hosts than this, only names that begin like this host's are looked up.
constexpr std::size_t most_lookups = 256;

constexpr const char* default_host_file_variables[] = {
    "OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile", "OMPI_MCA_prte_default_hostfile",
    "I_MPI_HYDRA_HOST_FILE", "HYDRA_HOST_FILE"};

std::string_view first_label(std::string_view name) { return name.substr(0, name.find('.')); }

class Allocator {
 public:
  Allocator(CommandLine& line, const Environment& environment, const Machine& machine)
      : line_(line), environment_(environment), machine_(machine), batch_job_(line, environment, machine) {}

  Allocation run() {
    std::vector<HostList> lists;
    lists.reserve(line_.programs.size());
    for (const ProgramRequest& program : line_.programs) lists.push_back(merge_aliases(own_hosts(program)));
    if (std::ranges::all_of(lists, &HostList::empty) && value_of(environment_, "SLURM_HOSTFILE").empty()) {
      std::ranges::transform(batch_job_.groups_for_programs(), lists.begin(),
                             [this](const HostList& group) { return merge_aliases(group); });
    }
    // A program without hosts shares those of the others, unless they only pick from a scheduler's grant.
    if (std::ranges::all_of(lists, &HostList::empty) ||
        (!batch_job_.hosts().empty() && lists.front().empty())) {
      lists.front() = merge_aliases(default_hosts());
    }
    const HostList all = union_of(lists);
    Allocation allocation{.hosts = host_plans(all), .slots = all.slots()};
    allocation.launcher = batch_job_.choose_launcher(allocation.hosts);
    for (const HostList& list : lists) {
      auto& offers = allocation.offers.emplace_back();
      for (const Host& host : (list.empty() ? all : list).hosts()) {
        if (host.slots > 0) offers.push_back({*all.index_of(host.name), host.slots, host.most_ranks});
      }
    }
    return allocation;
  }

 private:
  static HostList own_hosts(const ProgramRequest& program) {
    HostList from_file = program.host_file.empty() ? HostList() : read_host_file(program.host_file);
    if (program.host_lists.empty()) return from_file;
    return parse_host_option(join(program.host_lists, ","), "--host");
  }

  HostList default_hosts() const {
    const auto file_in = [&](std::string_view name) { return std::string(value_of(environment_, name)); };
    if (const std::string path = file_in("SLURM_HOSTFILE"); !path.empty()) return read_host_file(path);
    if (!batch_job_.hosts().empty()) return batch_job_.hosts();
    for (const char* name : default_host_file_variables) {
      if (const std::string path = file_in(name); !path.empty()) return read_host_file(path);
    }
    HostList alone;
    alone.add({.name = machine_.name, .slots = local_slots()});
    return alone;
  }

  // Counting cores takes a millisecond or more, so it is left out where the ranks are counted already.
  int local_slots() const {
    const auto& first = line_.programs.front();
    if (line_.mapping.may_oversubscribe && first.ranks) return *first.ranks;
    const BindingRequest& binding = line_.job.binding;
    const int cores = machine_.count(binding.threads_are_cores ? Level::hwthread : Level::core);
    return std::max(1, cores / std::max(1, binding.cores_per_rank));
  }

  static HostList union_of(const std::vector<HostList>& lists) {
    HostList all;
    for (const HostList& list : lists) {
      for (const Host& host : list.hosts()) {
        if (!all.index_of(host.name)) all.add(host);
      }
    }
    return all;
  }

  HostList merge_aliases(const HostList& list) {
    HostList merged;
    for (Host host : list.hosts()) {
      if (is_this_host(host, list.hosts().size())) {
        if (local_name_.empty()) local_name_ = host.name;
        host.name = local_name_;
        host.user.clear();
      }
      merged.add(std::move(host));
    }
    return merged;
  }

  bool is_this_host(const Host& host, std::size_t host_count) const {
    if (!host.user.empty() && host.user != value_of(environment_, "USER")) return false;
    const std::string name = lower_case(host.name);
    const std::string own_name = lower_case(machine_.name);
    if (name == own_name || name == "localhost") return true;
    if (const auto known = batch_job_.is_this_host(name)) return *known;
    if (host_count > most_lookups && !name.starts_with(first_label(own_name))) return false;
    return machine_.has_address_of(host.name);
  }

  std::vector<HostPlan> host_plans(const HostList& all) const {
    std::vector<HostPlan> plans;
    for (const Host& host : all.hosts())
      plans.push_back({.name = host.name, .user = host.user, .is_local = host.name == local_name_});
    batch_job_.allot(plans);
    return plans;
  }

  CommandLine& line_;
  const Environment& environment_;
  const Machine& machine_;
  BatchJob batch_job_;
  std::string local_name_;  // the first spelling of this host
};

}  // namespace

Allocation find_allocation(CommandLine& line, const Environment& environment, const Machine& machine) {
  return Allocator(line, environment, machine).run();
}

}  // namespace plait
