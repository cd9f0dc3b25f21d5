#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/policies.hpp"

namespace plait {
namespace {

constexpr Option core_options[] = {
    {"--bind-to", "none|hwthread|core|numa|socket",
     "What each rank is bound to. By default: cores that no other job has taken, or nothing if there are too "
     "few.",
     set_bind_to},
    {"--bind-to-core --bind-to-socket --bind-to-none", "", "Older spellings of --bind-to.",
     [](Line line, Use use) {
       set_bind_to(line, {use.spelling, {std::string(use.spelling.substr(use.spelling.rfind('-') + 1))}});
     }},
    {"--cpus-per-rank --cpus-per-proc", "N", "Give each rank N cores. By default: OMP_NUM_THREADS.",
     [](Line line, Use use) { line.job.binding.cores_per_rank = count_of(use); }},
    {"--use-hwthread-cpus", "", "Count and bind hardware threads, not cores.",
     [](Line line, Use) { line.job.binding.threads_are_cores = true; }},
    {"--gpus-per-rank -gpus-per-proc", "N", "Give each rank N of its host's GPUs, in CUDA_VISIBLE_DEVICES.",
     [](Line line, Use use) { line.job.binding.gpus_per_rank = count_of(use); }},
    {"--report-bindings --display-map -print-rank-map", "", "Print each rank's cores and GPUs as it starts.",
     [](Line line, Use) { line.job.binding.report = true; }},
    {"--dry-run --do-not-launch", "", "Print each rank's host, cores and GPUs, and run nothing.",
     [](Line line, Use) { line.job.dry_run = true; }},
};

constexpr LaunchVariable core_variables[] = {
    {"hwloc_base_binding_policy", "As --bind-to.",
     [](Line line, Use use) {
       if (line.job.binding.bind_to == Level::automatic) set_bind_to(line, use);
     }},
    {"I_MPI_PIN", "0: as --bind-to none.",
     [](Line line, Use use) {
       if (line.job.binding.bind_to == Level::automatic && !is_on(use))
         line.job.binding.bind_to = Level::none;
     }},
    {"hwloc_base_report_bindings", "As --report-bindings.",
     [](Line line, Use use) { line.job.binding.report |= is_on(use); }},
};

}  // namespace

const OptionGroup core_group = {"Cores and GPUs", Fate::honoured, core_options, core_variables};

}  // namespace plait
