#include <poll.h>
#include <stdio_ext.h>

#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/bootstrap/launchers.hpp"
#include "runtime/bootstrap/pmi_connection.hpp"

namespace plait {
namespace {

// Running on as a job of one under these would give N copies of rank 0.
void refuse_other_launchers(const Environment& environment) {
  // A batch script has SLURM_NTASKS too, but only a task of srun has a step's size.
  constexpr const char* job_sizes[] = {"SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                       "MV2_COMM_WORLD_SIZE",  "JSM_NAMESPACE_SIZE",   "FLUX_JOB_SIZE"};
  constexpr const char* rank_marks[] = {"PMI_PORT", "PALS_RANKID", "ALPS_APP_PE"};
  const auto refuse = [](const auto& variable) {
    fail("this process is one of several ({}={}), but its launcher offers neither PMI_FD nor PMIx; {}",
         variable.first, variable.second, launcher_remedy);
  };
  for (const char* name : job_sizes) {
    const auto size = environment.find(name);
    if (size != environment.end() && parse_number<int>(size->second).value_or(1) > 1) refuse(*size);
  }
  // A PBS script runs as number 0, and only the tasks of pbsdsh have others.
  for (const char* name : {"PBS_VNODENUM", "PBS_NODENUM"}) {
    const auto number = environment.find(name);
    if (number != environment.end() && parse_number<int>(number->second).value_or(0) > 0) refuse(*number);
  }
  for (const char* name : rank_marks) {
    if (const auto mark = environment.find(name); mark != environment.end()) refuse(*mark);
  }
}

// Where the variables of both are set. The outer launcher has started the inner one as a job of one.
bool pmix_launcher_is_innermost(const Environment& environment) {
  const auto number = [&](const char* name) {
    const auto variable = environment.find(name);
    return variable == environment.end() ? 0 : parse_number<int>(variable->second).value_or(0);
  };
  if (has_inherited_pmi_socket(environment)) return false;
  const bool pmi_may_have_several = number("PMI_SIZE") > 1 || offers_pmi_port(environment);
  return !pmi_may_have_several || number("OMPI_COMM_WORLD_SIZE") > 1;
}

// Only Plait's mpirun knows whether a rank is taken. Under other launchers the rank sets this for its
// descendants.
constexpr const char* taken_place_variable = "PLAIT_JOB_TAKEN_PLACE";

// It differs for the ranks of a launcher that a rank has started.
std::string place_in_job(const Environment& environment) {
  std::string place;
  for (const char* name : {"PMI_FD", "PMI_RANK", "PMI_PORT", "PMI_ID", "PMIX_NAMESPACE", "PMIX_RANK"})
    place += (environment.contains(name) ? environment.at(name) : "") + ",";
  return place;
}

bool has_taken_place(const Environment& environment) {
  const auto taken = environment.find(taken_place_variable);
  return taken != environment.end() && taken->second == place_in_job(environment) &&
         !has_inherited_pmi_socket(environment);
}

// A launcher that runs inside another passes the outer one's variables on, but not its socket.
std::unique_ptr<Bootstrap> join_launcher(const Environment& environment) {
  const bool offers_pmi = environment.contains("PMI_FD") || offers_pmi_port(environment);
  if (environment.contains("PMIX_NAMESPACE") && (!offers_pmi || pmix_launcher_is_innermost(environment)))
    return join_through_pmix();
  try {
    return offers_pmi ? join_through_pmi(environment) : nullptr;
  } catch (const RankIsTaken&) {
    return start_alone();  // mpirun says so
  }
}

}  // namespace

void give_up_place_in_job() { unsetenv(taken_place_variable); }

void flush_standard_output() {
  if (ftrylockfile(stdout) != 0) return;  // another thread may hold it for ever
  std::fflush(stdout);
  funlockfile(stdout);
}

void let_output_reach_srun() {
  constexpr int milliseconds = 250;
  if (std::getenv("SLURM_STEP_ID") != nullptr) poll(nullptr, 0, milliseconds);
}

std::unique_ptr<Bootstrap> join_job(const Environment& environment) {
  if (has_taken_place(environment)) {
    write_all(STDERR_FILENO, fmt::format("plait: a second process of a rank on {} has started MPI, and runs "
                                         "as a job of its own, of one rank\n",
                                         host_name()));
    return start_alone();
  }
  const std::string place = place_in_job(environment);
  const std::string process = std::to_string(getpid());
  if (auto bootstrap = join_launcher(environment)) {
    setenv(rank_process_variable, process.c_str(), 1);
    if (!environment.contains(pmi_socket_variable)) setenv(taken_place_variable, place.c_str(), 1);
    // Standard output is a pipe now. A full buffer would hold lines back, and lose them in a crash.
    if (__fbufsize(stdout) != 1) std::setvbuf(stdout, nullptr, _IOLBF, 0);  // 1: the program chose none
    std::fflush(stdout);
    return bootstrap;
  }
  refuse_other_launchers(environment);
  return start_alone();
}

}  // namespace plait
