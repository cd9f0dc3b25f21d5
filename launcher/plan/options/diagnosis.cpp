#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

constexpr Option diagnosis_options[] = {
    {"--timeout", "SECONDS", "After this long, report what each rank waits for and end the job.",
     set_timeout},
    {"--report-state-on-timeout --get-stack-traces", "",
     "A timeout always reports what each rank waits for, and its stack."},
    {"--report-pid", "FILE", "Write mpirun's process id to FILE; - is standard output, and + standard error.",
     [](Line line, Use use) { line.pid_channel = use.values[0]; }},
    {"--profile", "", "Print a one-screen profile at the end.",
     [](Line line, Use) { line.variables["PLAIT_PROFILE"] = "1"; }},
    {"-v --verbose -prot --display-comm --display-comm-finalize", "",
     "Print the version and the transports and rails in use.",
     [](Line line, Use) { line.variables["PLAIT_VERBOSE"] = "1"; }},
    {"-h --help", "", "Print the options.", [](Line line, Use) { line.action = CommandLine::Action::help; }},
    {"-V --version -info", "", "Print the version. plait-info tells more about the build.",
     [](Line line, Use) { line.action = CommandLine::Action::version; }},
};

constexpr LaunchVariable diagnosis_variables[] = {
    {"MPIEXEC_TIMEOUT I_MPI_JOB_TIMEOUT I_MPI_MPIEXEC_TIMEOUT", "As --timeout.",
     [](Line line, Use use) {
       if (line.job.timeout == Duration::zero()) set_timeout(line, use);
     }},
    {"HYDRA_DEBUG I_MPI_HYDRA_DEBUG I_MPI_PRINT_PROT", "As --verbose.",
     [](Line line, Use use) {
       if (is_on(use)) line.job.environment.emplace("PLAIT_VERBOSE", "1");
     }},
};

}  // namespace

const OptionGroup diagnosis_group = {"Diagnosis", Fate::honoured, diagnosis_options, diagnosis_variables};

}  // namespace plait
