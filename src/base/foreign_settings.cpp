#include "base/foreign_settings.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "base/error.hpp"
#include "base/foreign_transports.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// Variables that need no note.
constexpr const char* quiet_patterns[] = {
    // mpirun reads these as options.
    "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_report_bindings",
    "OMPI_MCA_rmaps_base_mapping_policy", "OMPI_MCA_orte_default_hostfile", "I_MPI_PIN", "I_MPI_PERHOST",
    "I_MPI_HYDRA_HOST_FILE", "I_MPI_JOB_TIMEOUT",
    // Plait always does what these ask for.
    "OMPI_MCA_rmaps_base_oversubscribe", "OMPI_MCA_mpi_yield_when_idle",
    // The vendors' launchers and modules, and Slurm, set these for their own use.
    "OMPI_MCA_orte_*", "OMPI_MCA_ess*", "OMPI_MCA_pmix", "OMPI_MCA_mpi_oversubscribe", "OMPI_MCA_PREFIXES",
    "OMPI_MCA_shmem_RUNTIME_QUERY_hint", "OMPI_MCA_initial_wdir", "OMPI_MCA_num_procs", "OMPI_MCA_cpu_type",
    "OMPI_MCA_plm_slurm_args", "I_MPI_ROOT", "I_MPI_CC", "I_MPI_CXX", "I_MPI_F[79C]*", "I_MPI_MPIRUN",
    "I_MPI_INFO_*", "I_MPI_INTERNAL_*", "I_MPI_HYDRA_UUID", "I_MPI_HYDRA_TOPOLIB",
    "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", "I_MPI_PIN_INFO", "I_MPI_PIN_MAPPING", "I_MPI_BIND_WIN_ALLOCATE",
    "I_MPI_RETURN_WIN_MEM_NUMA"};

constexpr Synonym launcher_synonyms[] = {{"ssh", "ssh"},   {"rsh", "ssh"}, {"slurm", "slurm"},
                                         {"pbs", "pbs"},   {"tm", "pbs"},  {"pbsdsh", "pbs"},
                                         {"fork", "local"}};

constexpr Synonym plain_synonyms[] = {
    {"I_MPI_HYDRA_BOOTSTRAP_EXEC", "PLAIT_SSH"},     {"I_MPI_MPD_RSH", "PLAIT_SSH"},
    {"OMPI_MCA_btl_tcp_links", "PLAIT_TCP_STREAMS"}, {"I_MPI_HYDRA_IFACE", "PLAIT_TCP_INTERFACES"},
    {"I_MPI_PORT_RANGE", "PLAIT_TCP_PORTS"},         {"I_MPI_OFI_PROVIDER", "PLAIT_OFI_PROVIDER"}};

void map_launcher(ForeignReader& reader) {
  for (const char* name : {"OMPI_MCA_plm", "I_MPI_HYDRA_BOOTSTRAP"}) {
    const auto foreign = reader.take(name);
    if (!foreign) continue;
    if (const auto launcher = translate(launcher_synonyms, foreign->value)) {
      reader.put(*foreign, "PLAIT_LAUNCHER", *launcher);
    } else {
      reader.note_ignored(*foreign, foreign->value);
    }
  }
  for (const char* name : {"OMPI_MCA_plm_rsh_agent", "OMPI_MCA_plm_ssh_agent", "OMPI_MCA_orte_rsh_agent"}) {
    // The value may list alternatives, as in "ssh : rsh".
    if (const auto agent = reader.take(name)) {
      reader.put(*agent, "PLAIT_SSH", std::string(trim(agent->value.substr(0, agent->value.find(" :")))));
    }
  }
}

void map_intel_switches(ForeignReader& reader) {
  for (const char* name : {"I_MPI_USE_DYNAMIC_CONNECTIONS", "I_MPI_DYNAMIC_CONNECTION"}) {
    if (const auto on_demand = reader.switch_value(name)) {
      reader.put(*reader.take(name), "PLAIT_CONNECT_AT_INIT", *on_demand ? "0" : "1");
    }
  }
  if (const auto debug = reader.take("I_MPI_DEBUG")) {
    const std::vector<std::string> words = split(debug->value, ",+-");  // as in "+5" and "5,host"
    const auto level = words.empty() ? std::nullopt : parse_number<int>(words.front());
    if (!level) fail(ErrorClass::arg, "I_MPI_DEBUG is '{}', but must be a number", debug->value);
    if (*level > 0) reader.put(*debug, "PLAIT_VERBOSE", "1");
  }
}

void note_the_rest(ForeignReader& reader) {
  for (const auto& [name, value] : reader.environment()) {
    if (!name.starts_with("OMPI_MCA_") && !name.starts_with("I_MPI_")) continue;
    const auto matches = [&text = name](const char* pattern) {
      return fnmatch(pattern, text.c_str(), 0) == 0;
    };
    if (reader.was_taken(name) || std::ranges::any_of(quiet_patterns, matches)) continue;
    reader.note(fmt::format("{} has no meaning in Plait and is ignored", name));
  }
}

}  // namespace

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "1" || word == "yes" || word == "true" || word == "on" || word == "enable") return true;
  if (word == "0" || word == "no" || word == "false" || word == "off" || word == "disable") return false;
  return std::nullopt;
}

void map_foreign_settings(Environment& environment, std::vector<std::string>& notes) {
  ForeignReader reader(environment, notes);
  map_foreign_transports(reader);
  map_launcher(reader);
  map_intel_switches(reader);
  for (const auto& [name, setting] : plain_synonyms) {
    if (const auto foreign = reader.take(name)) reader.put(*foreign, setting, foreign->value);
  }
  note_the_rest(reader);
}

}  // namespace plait
