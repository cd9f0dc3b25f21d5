#include "launcher/plan/hosts/host_sources.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

struct HostFileVariable {
  std::string_view name;
  bool keeps_order = false;
  bool may_fail = true;  // else a file that cannot be used gets a note
};

constexpr HostFileVariable default_host_files[] = {
    {"OMPI_MCA_orte_default_hostfile"},
    {.name = "PRTE_MCA_prte_default_hostfile", .may_fail = false},
    {.name = "OMPI_MCA_prte_default_hostfile", .may_fail = false},
    {.name = "I_MPI_HYDRA_HOST_FILE", .keeps_order = true},
    {.name = "HYDRA_HOST_FILE", .keeps_order = true}};

bool name_the_same_hosts(const ProgramRequest& one, const ProgramRequest& other) {
  return (!one.host_file.empty() || !one.host_lists.empty()) && one.host_file == other.host_file &&
         one.host_lists == other.host_lists && one.keeps_host_order == other.keeps_host_order;
}

}  // namespace

std::vector<ProgramHosts> HostSources::for_programs() {
  std::vector<ProgramHosts> lists;
  lists.reserve(line_.programs.size());
  const ProgramRequest* previous = nullptr;
  for (const ProgramRequest& program : line_.programs) {
    // An application file gives thousands of programs the same hosts.
    const bool is_as_before =
        previous != nullptr && !has_taken_empty_hosts_ && name_the_same_hosts(program, *previous);
    lists.push_back(is_as_before ? ProgramHosts{.is_as_before = true} : own_hosts(program));
    for (const Host& host : lists.back().list.hosts()) used_.insert(lower_case(host.name));
    previous = &program;
  }
  if (!line_.mapping.rank_file.empty()) {
    std::vector<ProgramHosts> shared(lists.size());
    shared.front() = {hosts_of_rank_file(lists.front().list), true};
    return shared;
  }
  const auto none_has_hosts = [&] {
    return std::ranges::all_of(lists, &HostList::empty, &ProgramHosts::list);
  };
  if (none_has_hosts() && value_of(environment_, "SLURM_HOSTFILE").empty()) {
    std::ranges::transform(batch_job_.groups_for_programs(), lists.begin(),
                           [](const HostList& group) { return ProgramHosts{group}; });
  }
  // A program without hosts shares those of the others, unless they only pick from a scheduler's grant.
  if (none_has_hosts() || (!batch_job_.hosts().empty() && lists.front().list.empty()))
    lists.front() = default_hosts();
  return lists;
}

ProgramHosts HostSources::own_hosts(const ProgramRequest& program) {
  if (!program.host_file.empty() && (program.host_file != last_path_ || program.host_lists.empty())) {
    last_file_ = parse_file(read_list_file(program.host_file), program.host_file, program, relative_to({}));
    last_path_ = program.host_file;
  }
  if (!program.host_lists.empty()) {
    return {parse_host_option(join(program.host_lists, ","), "--host", relative_to(last_file_)),
            program.keeps_host_order};
  }
  return {program.host_file.empty() ? HostList() : last_file_, program.keeps_host_order};
}

const ProgramHosts& HostSources::default_hosts() {
  if (!default_hosts_) default_hosts_ = find_default_hosts();
  return *default_hosts_;
}

ProgramHosts HostSources::find_default_hosts() {
  const auto file_in = [&](std::string_view name) { return std::string(value_of(environment_, name)); };
  if (const std::string path = file_in("SLURM_HOSTFILE"); !path.empty()) return {read_host_file(path), true};
  if (!batch_job_.hosts().empty()) return {batch_job_.hosts()};
  for (const auto& [name, keeps_order, may_fail] : default_host_files) {
    if (auto list = read_default_file(name, may_fail)) return {*std::move(list), keeps_order};
  }
  HostList alone;
  alone.add({.name = machine_.name,
             .slots = leaves_cores_uncounted(line_) ? line_.programs.front().ranks.value_or(1)
                                                    : slots_of_cores(line_.job.binding, machine_)});
  return {.list = std::move(alone), .is_fallback = true};
}

// Open MPI installs one that has only comments, and takes `none` for no file.
std::optional<HostList> HostSources::read_default_file(std::string_view variable, bool may_fail) {
  const std::string path(value_of(environment_, variable));
  if (path.empty() || path == "none") return std::nullopt;
  try {
    const std::string text = read_list_file(path);
    bool has_entry = false;
    for_each_entry(text, path, [&](std::string_view) { has_entry = true; });
    if (has_entry) return parse_file(text, path, line_.programs.front(), {});
  } catch (const Error& error) {
    if (may_fail) throw;
    line_.warnings.push_back(fmt::format("{} is ignored: {}", variable, error.what()));
  }
  return std::nullopt;
}

// A host file may say how to log in to the hosts.
HostList HostSources::hosts_of_rank_file(const HostList& given) {
  const RelativeHosts relative = relative_to(given);
  std::string outsider;
  HostList list;
  for (const RankPlace& place : line_.mapping.rank_file) {
    try {
      Host host = parse_host_option(place.host, "its host", relative).hosts().front();
      if (const auto index = given.index_of(host.name)) {
        host = given.hosts()[*index];
      } else if (!given.empty() && outsider.empty()) {
        outsider = host.name;
      }
      host.slots = 1;
      host.most_ranks.reset();
      list.add(std::move(host));
    } catch (const Error& error) {
      fail("{}: {}", place.source, error.what());
    }
  }
  if (!outsider.empty()) {
    line_.warnings.push_back(
        fmt::format("the rank file puts ranks on {}, which is not among the hosts given", outsider));
  }
  return list;
}

HostList HostSources::parse_file(std::string_view text, std::string_view path, const ProgramRequest& program,
                                 const RelativeHosts& relative) {
  HostList list = parse_host_file(text, path, relative);
  const Mapping& mapping = line_.mapping;
  const bool slots_decide = !program.ranks && program.host_lists.empty() && !mapping.ranks_per_object &&
                            !mapping.is_sequential && mapping.rank_file.empty();
  const auto bare = std::ranges::find(list.hosts(), false, &Host::is_counted);
  // A scheduler's file has a line for each rank that the user asked it for.
  if (!slots_decide || bare == list.hosts().end() || !batch_job_.hosts().empty() || has_noted_bare_name_)
    return list;

  const BindingRequest& binding = line_.job.binding;
  if (machine_.count(Level::core) >= 2 * std::max({1, binding.cores_per_rank, binding.threads_per_rank})) {
    has_noted_bare_name_ = true;
    line_.warnings.push_back(
        fmt::format("{} gives no count for {}, so it has one slot and gets one rank; to use its other cores, "
                    "write '{} slots=N' or give -N",
                    path, bare->name, bare->name));
  }
  return list;
}

RelativeHosts HostSources::relative_to(const HostList& pool) {
  return [this, &pool](std::string_view name) -> std::vector<Host> {
    const HostList& hosts = pool.empty() ? default_hosts().list : pool;
    if (lower_case(name).starts_with("+e")) return empty_hosts(name, hosts);
    const auto index =
        lower_case(name).starts_with("+n") ? parse_number<std::size_t>(name.substr(2)) : std::nullopt;
    if (!index) fail("{} is not of the form +nINDEX, +e or +e:COUNT", in_quotes(name));
    if (*index >= hosts.hosts().size()) {
      fail("{} is past the end of the allocation, which has {}; the first is +n0", name,
           counted(hosts.hosts().size(), "host"));
    }
    used_.insert(lower_case(hosts.hosts()[*index].name));
    return {hosts.hosts()[*index]};
  };
}

std::vector<Host> HostSources::empty_hosts(std::string_view name, const HostList& pool) {
  if (name.size() > 2 && name[2] != ':') fail("{} is not of the form +e or +e:COUNT", in_quotes(name));
  const std::size_t wanted = name.size() > 2 ? parse_count(name.substr(3), "the count in +e") : 0;
  has_taken_empty_hosts_ = true;
  std::vector<Host> hosts;
  for (const Host& host : pool.hosts()) {
    if ((wanted == 0 || hosts.size() < wanted) && used_.insert(lower_case(host.name)).second)
      hosts.push_back(host);
  }
  if (hosts.size() < std::max<std::size_t>(1, wanted)) {
    fail("{} asks for empty hosts, but the allocation has {} left", name, hosts.size());
  }
  return hosts;
}

int slots_of_cores(const BindingRequest& binding, const Machine& machine) {
  const int cores = machine.count_usable(binding.threads_are_cores ? Level::hwthread : Level::core, binding);
  return std::max(1, cores / std::max(1, binding.cores_per_rank));
}

bool leaves_cores_uncounted(const CommandLine& line) {
  return line.mapping.may_oversubscribe() && line.programs.front().ranks;
}

}  // namespace plait
