#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

constexpr Option environment_options[] = {
    {"-x", "NAME[=VALUE]", "Set a variable for all ranks. They get mpirun's whole environment anyway.",
     export_variable},
    {"-genv", "NAME VALUE", "Set a variable for all ranks.",
     [](Line line, Use use) { set_variable(line.variables, use); }},
    {"-env", "NAME VALUE", "Set a variable for this program's ranks.",
     [](Line line, Use use) { set_variable(line.programs.back().program.variables, use); }},
    {"--mca --gmca --omca --prtemca", "NAME VALUE", "Give an Open MPI setting, such as btl or pml.",
     [](Line line, Use use) { line.variables["OMPI_MCA_" + use.values[0]] = use.values[1]; }},
    {"-iface", "LIST", "Use these network interfaces for TCP.",
     [](Line line, Use use) { line.variables["PLAIT_TCP_INTERFACES"] = use.values[0]; }},
    {"--wdir -wd -gwdir", "FOLDER", "Start this program, and those after it, in FOLDER.",
     [](Line line, Use use) { line.programs.back().program.directory = use.values[0]; }},
    {"--abi", "standard|mpich|openmpi|none",
     "The binary interface to preload, where the program does not show which one it needs. none leaves the "
     "loader alone.",
     set_abi},
};

}  // namespace

const OptionGroup environment_group = {"Environment", Fate::honoured, environment_options};

}  // namespace plait
