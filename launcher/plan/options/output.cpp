#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

void set_stdin_rank(CommandLine& line, const OptionUse& use) {
  line.job.stdin_rank = use.values[0] == "none" ? -1 : parse_count(use.values[0], use.spelling, 0);
}

constexpr Option output_options[] = {
    {"--tag-output", "", "Start each line of output with [1,RANK]<stdout>: or [1,RANK]<stderr>:.",
     [](Line line, Use) { line.job.output.tag = OutputTag::open_mpi; }},
    {"-l -prepend-rank", "", "Start each line of output with [RANK].",
     [](Line line, Use) { line.job.output.tag = OutputTag::hydra; }},
    {"--output-filename", "FOLDER", "Copy each rank's output to FOLDER/1/rank.RANK/stdout and stderr.",
     [](Line line, Use use) { line.job.output.folder = use.values[0]; }},
    {"--stdin -s", "RANK", "Send standard input to this rank, or to none. By default: 0.", set_stdin_rank},
};

}  // namespace

const OptionGroup output_group = {"Input and output", Fate::honoured, output_options};

}  // namespace plait
