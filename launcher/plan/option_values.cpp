#include "launcher/plan/option_values.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/options/choices.hpp"

namespace plait {
namespace {

constexpr Choice<LauncherKind> launcher_choices[] = {
    {"ssh", LauncherKind::ssh},    {"rsh", LauncherKind::ssh},         {"slurm", LauncherKind::slurm},
    {"pbs", LauncherKind::pbs},    {"pbsdsh", LauncherKind::pbs},      {"local", LauncherKind::local},
    {"fork", LauncherKind::local}, {"sge", LauncherKind::grid_engine}, {"lsf", LauncherKind::lsf},
    {"flux", LauncherKind::flux}};

constexpr Choice<AbiChoice> abi_choices[] = {{"standard", AbiChoice::standard},
                                             {"mpich", AbiChoice::mpich},
                                             {"openmpi", AbiChoice::openmpi},
                                             {"none", AbiChoice::none}};

}  // namespace

LauncherKind parse_launcher(std::string_view word, std::string_view what) {
  return choose(launcher_choices, word, what, "ssh, slurm, pbs, sge, lsf, flux or local");
}

void set_launcher(CommandLine& line, const OptionUse& use) {
  parse_launcher(use.values[0], use.spelling);
  line.variables["PLAIT_LAUNCHER"] = lower_case(use.values[0]);
}

void set_abi(CommandLine& line, const OptionUse& use) {
  line.job.abi = choose(abi_choices, use.values[0], use.spelling, "standard, mpich, openmpi or none");
}

void set_timeout(CommandLine& line, const OptionUse& use) {
  const auto seconds = parse_number<double>(use.values[0]);
  if (!seconds || !(*seconds >= 0 && *seconds <= 1e9)) {
    fail("{} is '{}', but must be a number of seconds", use.spelling, use.values[0]);
  }
  line.job.timeout = from_seconds(*seconds);
}

void set_variable(Environment& variables, const OptionUse& use) {
  if (use.values[0].empty()) fail("{} has no variable name", use.spelling);
  variables[use.values[0]] = use.values[1];
}

void note_ignored(CommandLine& line, std::string_view what) {
  line.warnings.push_back(fmt::format("{} has no meaning in Plait and is ignored", what));
}

}  // namespace plait
