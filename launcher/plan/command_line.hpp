#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launcher/job_plan.hpp"
#include "launcher/plan/mapping.hpp"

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
  JobPlan job;            // the fields that options set directly
  Environment variables;  // set for the whole job
  std::vector<std::string> exported;
  std::vector<std::string> warnings;
};

CommandLine parse_command_line(std::span<const std::string> arguments);

// Takes what the options left open from the variables that the vendors' launchers read.
void apply_option_variables(CommandLine& line, const Environment& environment);

// Empty if the variable is not set.
std::string_view value_of(const Environment& environment, std::string_view name);

}  // namespace plait
