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
  line.programs.back().keeps_host_order = true;
  Apply(line, use);
}

template <Level Object>
void set_ranks_per(Line line, Use use) {
  set_ranks_per_object(line, use.values.empty() ? 1 : count_of(use), Object);
}

template <Level Object>
void set_one_rank_per(Line line, Use use) {
  if (is_on(use)) set_ranks_per_object(line, 1, Object);
}

void set_pattern(Line line, Use use) { set_map_by(line, {use.spelling, {"ppr:" + use.values[0]}}); }

bool has_placement(const CommandLine& line) { return has_mapping(line) || line.mapping.avoids_local_host; }

bool has_ranking(const CommandLine& line) { return line.mapping.ranking != Mapping::Ranking::as_mapped; }

// Open MPI's other mappers are chosen by the policy.
void choose_mapper(Line line, Use use) { line.mapping.is_sequential = use.values[0] == "seq"; }

void deal_by_node(Line line, Use use) { line.mapping.by_node = is_on(use); }

void forbid_oversubscription(Line line, Use use) {
  if (is_on(use) && !line.mapping.oversubscribes) line.mapping.oversubscribes = false;
}

void avoid_local_host(Line line, Use use) { line.mapping.avoids_local_host |= is_on(use); }

void show_allocation(Line line, Use use) { line.mapping.shows_allocation |= is_on(use); }

void number_physically(Line line, Use use) {
  if (!is_on(use)) return;
  for (RankPlace& place : line.mapping.rank_file) {
    for (CpuRange& range : place.cpus) range.numbering = CpuRange::Numbering::kernel_cores;
  }
}

constexpr Option host_options[] = {
    {"-n -np -c", "N", "Start N ranks. By default: one for each slot.",
     [](Line line, Use use) { line.programs.back().ranks = count_of(use); }},
    {"--host -H", "LIST",
     "Run on these hosts, as in a:2,b. A host without a count has one slot. +n0 is the allocation's first "
     "host, and +e:2 two that no earlier program has.",
     add_hosts},
    {"-hosts -hostlist -hosts-group -machines -machinelist", "LIST",
     "Run on these hosts in the order given, and start again after the last.", in_hydra_order<add_hosts>},
    {"--hostfile", "FILE", "Run on the hosts that FILE lists. Each host's ranks are consecutive.",
     set_host_file},
    {"-f -machinefile -machine", "FILE",
     "Run on the hosts of FILE in the order of its lines, and start again after the last.",
     in_hydra_order<set_host_file>},
    {"--default-hostfile", "FILE", "The host file to use outside a batch job, if no option names hosts.",
     [](Line line, Use use) { line.variables["OMPI_MCA_orte_default_hostfile"] = use.values[0]; }},
    {"--rankfile -rf", "FILE", "Take each rank's host and cores from lines such as: rank 0=a slot=1:0-2",
     set_rank_file},
    {"--nolocal -skip-launch-node", "", "Put no rank on mpirun's host.",
     [](Line line, Use) { line.mapping.avoids_local_host = true; }},
    {"--map-by --mapby", "slot|node|seq|hwthread|core|l2cache|l3cache|numa|socket|ppr:N:OBJECT",
     "Fill each host in turn (slot), deal ranks to the hosts in turn (node), put one on each line of the "
     "host file (seq), deal a host's ranks to its parts in turn, or put N on each node or part (ppr). Append "
     ":PE=n to give each rank n cores, :SPAN to deal to the parts of all hosts, or :NOLOCAL. Also "
     "rankfile:file=FILE, pe-list=LIST and core:N.",
     for_whole_job<set_map_by>},
    {"--rank-by --rankby", "slot|node|fill|span|core|l2cache|l3cache|numa|socket",
     "Number the ranks host by host (slot), over the hosts in turn (node), in the order of their cores "
     "(fill, core), or over a host's parts in turn. With span, the parts of all hosts take turns.",
     for_whole_job<or_note<set_rank_by>>},
    {"-N --npernode", "N", "Put N ranks on each host: --map-by ppr:N:node.",
     for_whole_job<set_ranks_per<Level::none>>},
    {"--pernode", "", "Put one rank on each host.", for_whole_job<set_ranks_per<Level::none>>},
    {"--npersocket", "N", "Put N ranks on each socket.", for_whole_job<set_ranks_per<Level::socket>>},
    {"--ppr", "N:OBJECT", "The same as --map-by ppr:N:OBJECT.", for_whole_job<set_pattern>},
    {"-ppn -perhost -grr", "N", "Put N consecutive ranks on each host, and start again after the last.",
     for_whole_job<set_per_host>},
    {"--bynode -rr", "", "The same as --map-by node.", [](Line line, Use) { line.mapping.by_node = true; }},
    {"--bycore --bysocket", "", "Older spellings of --map-by.",
     [](Line line, Use use) {
       set_map_by(line, {use.spelling, {std::string(use.spelling.substr(use.spelling.find("by") + 2))}});
     }},
    {"--nooversubscribe", "", "Refuse to start more ranks than there are slots.",
     [](Line line, Use) { line.mapping.oversubscribes = false; }},
    {"--oversubscribe", "", "Allow more ranks than slots, which is the default.",
     [](Line line, Use) { line.mapping.oversubscribes = true; }},
    {"--display-allocation --display-devel-allocation", "", "Print the hosts and their slots.",
     [](Line line, Use) { line.mapping.shows_allocation = true; }},
};

constexpr LaunchVariable host_variables[] = {
    // host_sources.cpp reads these two rows.
    {"orte_default_hostfile prte_default_hostfile", "As --default-hostfile."},
    {"I_MPI_HYDRA_HOST_FILE HYDRA_HOST_FILE",
     "As -machinefile, outside a batch job and if no option names hosts."},
    {"rmaps_base_no_oversubscribe", "1: as --nooversubscribe.", forbid_oversubscription},
    {"orte_rankfile rmaps_rank_file_path", "As --rankfile.", unless<has_placement, set_rank_file>},
    {"rmaps_rank_file_physical", "1: a rank file's numbers are the kernel's.", number_physically},
    {"rmaps", "seq: as --map-by seq.", unless<has_mapping, choose_mapper>},
    {"rmaps_base_mapping_policy rmaps_default_mapping_policy HYDRA_MAPPING", "As --map-by.",
     unless<has_mapping, set_map_by>},
    {"rmaps_base_ranking_policy rmaps_default_ranking_policy", "As --rank-by.",
     unless<has_ranking, set_rank_by>},
    {"rmaps_base_pattern rmaps_ppr_pattern", "As --ppr.", unless<has_mapping, set_pattern>},
    {"rmaps_base_n_pernode rmaps_ppr_n_pernode", "As -N.", unless<has_mapping, set_ranks_per<Level::none>>},
    {"rmaps_base_n_persocket rmaps_ppr_n_persocket", "As --npersocket.",
     unless<has_mapping, set_ranks_per<Level::socket>>},
    {"rmaps_base_pernode rmaps_ppr_pernode", "1: as --pernode.",
     unless<has_mapping, set_one_rank_per<Level::none>>},
    {"rmaps_base_bynode", "1: as --map-by node.", unless<has_mapping, deal_by_node>},
    {"I_MPI_PERHOST PALS_PPN", "As -ppn.", unless<has_mapping, set_per_host>},
    {"rmaps_base_no_schedule_local", "1: as --nolocal.", avoid_local_host},
    {"orte_display_alloc ras_base_display_alloc", "1: as --display-allocation.", show_allocation},
};

}  // namespace

const OptionGroup host_group = {"Ranks and hosts", Fate::honoured, host_options, host_variables};

}  // namespace plait
