// Rare spellings that stand for other rows, and the variables that are read where their subject is planned.

#include "launcher/plan/option_reader.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

// Open MPI's -d has no value, and PALS's has one.
void set_depth_or_debug(Line line, Use use) {
  if (use.values.empty()) return apply_as(line, {"--debug-devel"});
  apply_as(line, {"--cpus-per-rank", use.values[0]});
}

constexpr Option synonym_options[] = {
    {"-machines -machinelist", "LIST", "As -hosts.",
     [](Line line, Use use) {
       apply_as(line, {"-hosts", use.values[0]});
     }},
    {"-skip-launch-node", "", "As --nolocal.", [](Line line, Use) { apply_as(line, {"--nolocal"}); }},
    {"--mapby", "POLICY", "As --map-by.",
     [](Line line, Use use) {
       apply_as(line, {"--map-by", use.values[0]});
     }},
    {"--rankby", "POLICY", "As --rank-by.",
     [](Line line, Use use) {
       apply_as(line, {"--rank-by", use.values[0]});
     }},
    {"--bindto", "POLICY", "As --bind-to.",
     [](Line line, Use use) {
       apply_as(line, {"--bind-to", use.values[0]});
     }},
    {"-d", "[N]", "As --cpus-per-rank. Without a number it is Open MPI's --debug-devel.", set_depth_or_debug},
    {"-g", "N", "As --gpus-per-rank.",
     [](Line line, Use use) {
       apply_as(line, {"--gpus-per-rank", use.values[0]});
     }},
    {"--display-diffable-map", "", "As --report-bindings.",
     [](Line line, Use) { apply_as(line, {"--report-bindings"}); }},
    {"--display-devel-allocation", "", "As --display-allocation.",
     [](Line line, Use) { apply_as(line, {"--display-allocation"}); }},
};

constexpr LaunchVariable synonym_variables[] = {
    {"orte_default_hostfile prte_default_hostfile", "As --default-hostfile."},
    {"I_MPI_HYDRA_HOST_FILE HYDRA_HOST_FILE",
     "As -machinefile, outside a batch job and if no option names hosts."},
    {"rmaps_base_no_oversubscribe", "1: as --nooversubscribe.",
     [](Line line, Use use) {
       if (is_on(use)) apply_as(line, {"--nooversubscribe"});
     }},
};

}  // namespace

const OptionGroup synonym_group = {"Further spellings", Fate::honoured, synonym_options, synonym_variables};

}  // namespace plait
