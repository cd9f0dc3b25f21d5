#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/policies.hpp"

namespace plait {
namespace {

void add_hosts(Line line, Use use) { line.programs.back().host_lists.push_back(use.values[0]); }

void set_host_file(Line line, Use use) {
  if (use.values[0].empty()) fail("{} has an empty file name; is its variable set?", use.spelling);
  line.programs.back().host_file = use.values[0];
}

template <auto Apply>
void in_hydra_order(Line line, Use use) {
  line.mapping.wraps = true;
  Apply(line, use);
}

template <Level Object>
void set_ranks_per(Line line, Use use) {
  line.mapping.ranks_per_object = use.values.empty() ? 1 : count_of(use);
  line.mapping.object = Object;
  if (Object != Level::none) line.job.binding.map_by = Object;
}

constexpr Option host_options[] = {
    {"-n -np -c", "N", "Start N ranks. By default: one for each slot.",
     [](Line line, Use use) { line.programs.back().ranks = count_of(use); }},
    {"--host -H", "LIST", "Run on these hosts, as in a:2,b. A host without a count has one slot.", add_hosts},
    {"-hosts -hostlist", "LIST", "The same, with Hydra's order for more ranks than slots.",
     in_hydra_order<add_hosts>},
    {"--hostfile", "FILE", "Run on the hosts that FILE lists.", set_host_file},
    {"-f -machinefile -machine", "FILE", "The same, with Hydra's order for more ranks than slots.",
     in_hydra_order<set_host_file>},
    {"--map-by", "slot|node|hwthread|core|numa|socket|ppr:N:OBJECT",
     "Fill each host in turn (slot), deal ranks to the hosts in turn (node), deal a host's ranks to its "
     "parts "
     "in turn, or put N ranks on each node, socket, numa or core. Append :PE=n to give each rank n cores.",
     set_map_by},
    {"-N --npernode", "N", "Put N ranks on each host: --map-by ppr:N:node.", set_ranks_per<Level::none>},
    {"--pernode", "", "Put one rank on each host.", set_ranks_per<Level::none>},
    {"--npersocket", "N", "Put N ranks on each socket.", set_ranks_per<Level::socket>},
    {"-ppn -perhost -grr", "N", "Put N consecutive ranks on each host, and start again after the last.",
     set_per_host},
    {"--bynode -rr", "", "The same as --map-by node.", [](Line line, Use) { line.mapping.by_node = true; }},
    {"--bycore --bysocket", "", "Older spellings of --map-by.",
     [](Line line, Use use) {
       set_map_by(line, {use.spelling, {std::string(use.spelling.substr(use.spelling.find("by") + 2))}});
     }},
    {"--nooversubscribe", "", "Refuse to start more ranks than there are slots.",
     [](Line line, Use) { line.mapping.may_oversubscribe = false; }},
};

bool has_mapping(const CommandLine& line) {
  return line.mapping.by_node || line.mapping.ranks_per_object || line.job.binding.map_by != Level::automatic;
}

constexpr LaunchVariable host_variables[] = {
    {"rmaps_base_mapping_policy", "As --map-by.",
     [](Line line, Use use) {
       if (!has_mapping(line)) set_map_by(line, use);
     }},
    {"I_MPI_PERHOST", "As -ppn.",
     [](Line line, Use use) {
       if (!has_mapping(line)) set_per_host(line, use);
     }},
};

}  // namespace

const OptionGroup host_group = {"Ranks and hosts", Fate::honoured, host_options, host_variables};

}  // namespace plait
