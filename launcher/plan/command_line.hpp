#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "launcher/job_plan.hpp"
#include "launcher/plan/hosts/host_pool.hpp"
#include "launcher/plan/hosts/mapping.hpp"

namespace plait {

struct ProgramRequest {
  Program program;  // its directory may still be relative
  std::optional<int> ranks;
  std::vector<std::string> host_lists;
  std::string host_file;
  bool keeps_host_order = false;  // ranks follow the lines of the file, as in Hydra
};

// What the arguments say, before any file is read or any host is known.
struct CommandLine {
  enum class Action : std::uint8_t { run, help, version };

  Action action = Action::run;
  std::vector<ProgramRequest> programs;
  Mapping mapping;
  std::set<std::string> job_wide_options;  // those for mapping and binding, with their values
  bool has_chosen_cpu_kind = false;        // cores or hardware threads
  JobPlan job;            // the fields that options set directly; its environment starts as mpirun's
  Environment variables;  // set for the whole job
  std::vector<std::string> exported;
  Program common;  // for every program: a command in front, folders to search and variables to hide
  std::vector<ProgramRequest> listed_programs;  // an application file's, until its options have all been read
  std::vector<std::string> parameter_files;
  std::optional<int> universe_size;
  std::optional<bool> tolerates_faults;
  std::string pid_channel;  // --report-pid
  bool wants_session_directory = false;
  std::vector<std::string> warnings;

  // Planning leaves these here, for spawns.
  HostPool pool;
  bool has_uncounted_cores = false;  // they are the slots of the pool's only host
};

// `command` is the name by which mpirun was called, and `arguments` leaves it out.
CommandLine parse_command_line(std::string_view command, std::span<const std::string> arguments,
                               const Environment& environment);

// Empty if the variable is not set.
std::string_view value_of(const Environment& environment, std::string_view name);

}  // namespace plait
