#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

constexpr Option starting_options[] = {
    {"--launcher -bootstrap", "ssh|slurm|pbs|local",
     "How to start on other hosts. By default: through the scheduler, or ssh without one.", set_launcher},
    {"-launcher-exec -bootstrap-exec", "COMMAND", "The remote shell to use in place of ssh.",
     [](Line line, Use use) { line.variables["PLAIT_SSH"] = use.values[0]; }},
};

}  // namespace

const OptionGroup starting_group = {"Starting on other hosts", Fate::honoured, starting_options};

}  // namespace plait
