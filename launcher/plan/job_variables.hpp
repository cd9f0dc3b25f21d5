#pragma once

// The variables that a job is given by -x, by Open MPI's lists and by its parameter files.

#include "launcher/plan/option_table.hpp"

namespace plait {

// Sets it for the whole job, unless an earlier program has: then only for the program being read.
void share_variable(CommandLine& line, const OptionUse& name_and_value);

// `text` is NAME=VALUE, NAME, or the start of names with a `*`.
void export_variable(CommandLine& line, std::string_view text, std::string_view source);

// The names in `environment` that a name stands for, which may end in `*`.
std::vector<std::string> matching_names(const Environment& environment, std::string_view pattern);

// Adds what parameter files and mca_base_env_list set, where no option says otherwise.
void import_listed_variables(CommandLine& line);

}  // namespace plait
