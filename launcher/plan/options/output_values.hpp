#pragma once

// The options on input and output whose values have a grammar of their own.

#include "launcher/plan/options/groups.hpp"

namespace plait {

// Each turns a text with one vendor's % conversions into a pattern of OutputRequest.
std::string from_hydra_pattern(Line line, Use use);
std::string from_mpich_prefix(Line line, Use use);

void set_stdin_ranks(Line line, Use use);
void set_output_filename(Line line, Use use);
void set_output_directory(Line line, Use use);
// Open MPI 5's lists, as in `tag,file=log:nocopy`. A directive that Plait lacks gets a note.
void apply_output_directives(Line line, Use use);
void apply_runtime_options(Line line, Use use);

}  // namespace plait
