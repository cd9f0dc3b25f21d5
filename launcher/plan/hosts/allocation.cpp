#include "launcher/plan/hosts/allocation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/hosts/host_sources.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// With more hosts than this, only names that begin like this host's are looked up.
constexpr std::size_t most_lookups = 256;

std::string_view first_label(std::string_view name) { return name.substr(0, name.find('.')); }

class Allocator {
 public:
  Allocator(CommandLine& line, const Environment& environment, const Machine& machine,
            const BatchJob& batch_job)
      : line_(line), environment_(environment), machine_(machine), batch_job_(batch_job) {}

  Allocation run() {
    std::vector<ProgramHosts> lists = HostSources(line_, environment_, machine_, batch_job_).for_programs();
    ProgramHosts all;
    for (ProgramHosts& hosts : lists) {
      hosts.list = merge_aliases(hosts.list);
      add_new_hosts(all, hosts);
    }
    Allocation allocation{.hosts = host_plans(all.list), .slots = all.list.slots()};
    allocation.has_uncounted_cores = all.is_fallback && leaves_cores_uncounted(line_);
    for (const Host& host : all.list.hosts()) {
      const HostPlan& plan = allocation.hosts[allocation.pool.size()];
      allocation.pool.push_back({.plan = plan,
                                 .slots = host.slots,
                                 .most_ranks = host.most_ranks,
                                 .has_stated_slots = !all.is_fallback,
                                 .is_offered = !plan.is_local || !line_.mapping.avoids_local_host});
    }
    std::shared_ptr<const Allocation::Offers> shared;
    for (const ProgramHosts& hosts : lists) {
      if (hosts.is_as_before) {
        allocation.offers.push_back(allocation.offers.back());
      } else if (!hosts.list.empty()) {
        allocation.offers.push_back(std::make_shared<Allocation::Offers>(offers_of(hosts, all.list)));
      } else {
        if (!shared) shared = std::make_shared<Allocation::Offers>(offers_of(all, all.list));
        allocation.offers.push_back(shared);
      }
    }
    if (line_.mapping.shows_allocation) {
      for (const Host& host : all.list.hosts())
        line_.warnings.push_back(fmt::format("{} has {}", host.name, counted(host.slots, "slot")));
    }
    return allocation;
  }

 private:
  static void add_new_hosts(ProgramHosts& all, const ProgramHosts& more) {
    if (all.list.empty()) all = more;
    for (const Host& host : more.list.hosts()) {
      if (!all.list.index_of(host.name)) all.list.add(host);
    }
  }

  Allocation::Offers offers_of(const ProgramHosts& hosts, const HostList& all) const {
    const Mapping& mapping = line_.mapping;
    Allocation::Offers offers;
    std::vector<std::optional<std::size_t>> offer_of_host;
    for (const Host& host : hosts.list.hosts()) {
      const bool is_avoided =
          mapping.avoids_local_host && mapping.rank_file.empty() && host.name == local_name_;
      std::optional<std::size_t>& offer = offer_of_host.emplace_back();
      if (host.slots == 0 || is_avoided) continue;
      offer = offers.hosts.size();
      offers.hosts.push_back({*all.index_of(host.name), host.slots, host.most_ranks});
    }
    if (offers.hosts.empty())
      fail("--nolocal leaves no host but {}; name others with --host or --hostfile", local_name_);
    if (!hosts.keeps_order && !mapping.is_sequential) return offers;
    for (const auto& [host, slots] : hosts.list.entries()) {
      if (slots > 0 && offer_of_host[host])
        offers.order.push_back({*offer_of_host[host], mapping.is_sequential ? 1 : slots});
    }
    return offers;
  }

  HostList merge_aliases(const HostList& list) {
    return list.renamed([&](Host host) {
      if (!is_this_host(host, list.hosts().size())) return host;
      if (local_name_.empty()) local_name_ = host.name;
      host.name = local_name_;
      host.user.clear();
      host.ssh_port = 0;
      return host;
    });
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
      plans.push_back({.name = host.name,
                       .user = host.user,
                       .ssh_port = host.ssh_port,
                       .interface = host.interface,
                       .is_local = host.name == local_name_});
    batch_job_.allot(plans);
    return plans;
  }

  CommandLine& line_;
  const Environment& environment_;
  const Machine& machine_;
  const BatchJob& batch_job_;
  std::string local_name_;  // the first spelling of this host
};

}  // namespace

Allocation find_allocation(CommandLine& line, const Environment& environment, const Machine& machine,
                           const BatchJob& batch_job) {
  return Allocator(line, environment, machine, batch_job).run();
}

}  // namespace plait
