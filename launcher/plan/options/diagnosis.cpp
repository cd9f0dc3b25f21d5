#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_reader.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/choices.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

// Open MPI 5's directives, and the options that they stand for.
constexpr Choice<std::string_view> runtime_directives[] = {
    {"donotlaunch", "--dry-run"},
    {"timeout", "--timeout"},
    {"spawn-timeout", "--spawn-timeout"},
    {"report-state-on-timeout", "--report-state-on-timeout"},
    {"get-stack-traces", "--get-stack-traces"},
    {"exec-agent", "--exec-agent"},
    {"default-exec-agent", "--exec-agent="},
    {"show-progress", "--show-progress"},
    {"output-proctable", "--output-proctable"},
    {"aggregate-help", "--no-aggregate-help"},
    {"aggregate-help-messages", "--no-aggregate-help"},
    {"fwd-environment", "--fwd-environment"},
    {"report-child-jobs-separately", "--report-child-jobs-separately"},
    {"recoverable", "--enable-recovery"},
    {"notifyerrors", "--enable-recovery"},
    {"autorestart", "--enable-recovery"},
    {"continuous", "--continuous"},
    {"max-restarts", "--max-restarts"},
    {"stop-on-exec", "--stop-on-exec"},
    {"stop-in-init", "--stop-in-init"},
    {"stop-in-app", "--stop-in-app"}};

void apply_runtime_directive(Line line, const std::string& directive, std::string_view spelling) {
  const std::size_t equals = directive.find('=');
  const std::string name = lower_case(directive.substr(0, equals));
  const std::string value = equals == directive.npos ? "true" : directive.substr(equals + 1);
  if (name == "error-nonzero-status" || name == "abort-nonzero-status") {
    return apply_as(line, {"--gmca", "orte_abort_on_non_zero_status", is_on({name, {value}}) ? "1" : "0"});
  }
  const std::vector<std::string> words = {
      std::string(choose(runtime_directives, name, spelling, "one of Open MPI's directives in full, such as timeout=60")), value};
  Arguments rest = words;
  const GivenOption option = take_option(rest);
  const bool is_switch = !rest.empty();
  if (!is_switch || parse_switch(value).value_or(true)) apply_option(line, option);
}

constexpr Option diagnosis_options[] = {
    {"--timeout", "SECONDS", "After this long, report what each rank waits for and end the job.",
     set_timeout},
    {"--report-state-on-timeout --get-stack-traces", "",
     "A timeout always reports the MPI call that each rank is in, and what it waits for. It shows no other frames."},
    {"--runtime-options --rtos", "LIST",
     "Open MPI 5's directives, such as donotlaunch, timeout=60 or error-nonzero-status=false. Each has the fate "
     "of the option that it stands for.",
     [](Line line, Use use) {
       for (const std::string& directive : split(use.values[0], ",")) {
         apply_runtime_directive(line, directive, use.spelling);
       }
     }},
    {"--report-pid", "FILE", "Write mpirun's process id to FILE; - is standard output, and + standard error.",
     [](Line line, Use use) { line.pid_channel = use.values[0]; }},
    {"--profile", "", "Print a one-screen profile at the end.",
     [](Line line, Use) { line.variables["PLAIT_PROFILE"] = "1"; }},
    {"-v --verbose -prot --display-comm --display-comm-finalize", "", "Print the version and the transports and rails in use.",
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
