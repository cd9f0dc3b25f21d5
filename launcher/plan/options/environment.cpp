#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/job_variables.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

OptionUse as_parameter(Use use) { return {use.spelling, {"OMPI_MCA_" + use.values[0], use.values[1]}}; }

void hide_variables(Program& program, const Environment& environment, Use use) {
  for (const std::string& pattern : split(use.values[0], ",")) {
    std::ranges::copy(matching_names(environment, pattern), std::back_inserter(program.hidden_variables));
  }
}

// The first value is as in PATH[:].
void extend_variable(Line line, Use use) {
  const std::string& given = use.values[0];
  const std::size_t bracket = given.find('[');
  if (bracket == given.npos || given.size() != bracket + 3 || !given.ends_with(']')) {
    fail("{} is '{}', but must be a name with its separator, as in PATH[:]", use.spelling, given);
  }
  const std::string name = given.substr(0, bracket);
  Environment& own = line.programs.back().program.variables;
  const std::string_view old = value_of(own.contains(name)              ? own
                                        : line.variables.contains(name) ? line.variables
                                                                        : line.job.environment,
                                        name);
  std::vector<std::string> parts = {use.values[1]};
  if (!old.empty()) parts.emplace(use.spelling.ends_with("-prepend-env") ? parts.end() : parts.begin(), old);
  set_variable(own, {use.spelling, {name, join(parts, given.substr(bracket + 1, 1))}});
}

constexpr Option environment_options[] = {
    {"-x --set-env", "NAME[=VALUE]",
     "Set a variable for all ranks; a later program may give itself another value. Ranks get mpirun's whole "
     "environment anyway, so a bare NAME or NAME* matters only for variables of one host, such as DISPLAY.",
     [](Line line, Use use) { export_variable(line, use.values[0], use.spelling); }},
    {"-genv", "NAME VALUE", "Set a variable for all ranks.",
     [](Line line, Use use) { set_variable(line.variables, use); }},
    {"-env", "NAME VALUE", "Set a variable for this program's ranks.",
     [](Line line, Use use) { set_variable(line.programs.back().program.variables, use); }},
    {"--prepend-env --append-env", "NAME[:] VALUE",
     "Put VALUE before or after this program's variable, with the separator that the brackets hold.",
     extend_variable},
    {"-genvexcl", "NAMES", "Keep these variables from all ranks.",
     [](Line line, Use use) { hide_variables(line.common, line.job.environment, use); }},
    {"-envexcl --unset-env", "NAMES", "Keep these variables from this program's ranks.",
     [](Line line, Use use) { hide_variables(line.programs.back().program, line.job.environment, use); }},
    {"--mca --omca", "NAME VALUE",
     "Give an Open MPI parameter, such as btl or pml; a later program may give itself another value.",
     [](Line line, Use use) { share_variable(line, as_parameter(use)); }},
    {"--gmca --gomca --prtemca", "NAME VALUE", "Give an Open MPI parameter for all programs.",
     [](Line line, Use use) { set_variable(line.variables, as_parameter(use)); }},
    {"--tune --am --amca", "FILES",
     "Read -x and --mca options, or NAME = VALUE lines, from these files. A file that is missing or in "
     "another form, such as Intel MPI's tuning data, is ignored with a note.",
     [](Line line, Use use) { line.parameter_files.push_back(use.values[0]); }},
    {"-iface", "LIST", "Use these network interfaces for TCP.",
     [](Line line, Use use) { line.variables["PLAIT_TCP_INTERFACES"] = use.values[0]; }},
};

// import_listed_variables reads these first, since they may set any other.
constexpr LaunchVariable environment_variables[] = {
    {"mca_base_env_list", "As -x, for each entry of a list such as A=1;B."},
    {"mca_base_env_list_delimiter", "What separates those entries in place of the semicolon."},
    {"mca_base_envar_file_prefix mca_base_param_file_prefix mca_base_param_files mca_param_files",
     "As --tune."},
};

}  // namespace

const OptionGroup environment_group = {"Environment", Fate::honoured, environment_options,
                                       environment_variables};

}  // namespace plait
