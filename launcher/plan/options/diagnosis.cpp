#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

constexpr Option diagnosis_options[] = {
    {"--timeout", "SECONDS", "After this long, report what each rank waits for and end the job.",
     set_timeout},
    {"--profile", "", "Print a one-screen profile at the end.",
     [](Line line, Use) { line.variables["PLAIT_PROFILE"] = "1"; }},
    {"-v --verbose", "", "Print the version and the transports and rails in use.",
     [](Line line, Use) { line.variables["PLAIT_VERBOSE"] = "1"; }},
    {"-h --help", "", "Print the options.", [](Line line, Use) { line.action = CommandLine::Action::help; }},
    {"-V --version", "", "Print the version.",
     [](Line line, Use) { line.action = CommandLine::Action::version; }},
};

constexpr LaunchVariable diagnosis_variables[] = {
    {"MPIEXEC_TIMEOUT I_MPI_JOB_TIMEOUT", "As --timeout.",
     [](Line line, Use use) {
       if (line.job.timeout == Duration::zero()) set_timeout(line, use);
     }},
};

}  // namespace

const OptionGroup diagnosis_group = {"Diagnosis", Fate::honoured, diagnosis_options, diagnosis_variables};

}  // namespace plait
