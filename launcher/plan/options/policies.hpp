#pragma once

// Open MPI's and Hydra's policies for mapping, ranking and binding. Each throws on a value that it cannot
// read.

#include "base/error.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {

void set_map_by(Line line, Use use);
void set_rank_by(Line line, Use use);
void set_bind_to(Line line, Use use);
void set_per_host(Line line, Use use);
void set_ranks_per_object(Line line, int ranks, Level object);
void set_rank_file(Line line, Use use);
void set_cpu_set(Line line, Use use);
// Open MPI 5's --display.
void set_display(Line line, Use use);

// Whether an option, or a variable before this one, has made that choice.
bool has_mapping(const CommandLine& line);
bool has_binding(const CommandLine& line);

// Says that a value is ignored, and why.
void note_bad_value(Line line, Use use, std::string_view cause);

// For an option that must not stop a job: a value that cannot be honoured gets a note.
template <auto Apply>
void or_note(Line line, Use use) {
  const Mapping mapping = line.mapping;
  const BindingRequest binding = line.job.binding;
  try {
    Apply(line, use);
  } catch (const Error& error) {
    line.mapping = mapping;
    line.job.binding = binding;
    note_bad_value(line, use, error.what());
  }
}

// For an option that a user may take to belong to one program.
void note_if_meant_for_one_program(Line line, Use use);

template <auto Apply>
void for_whole_job(Line line, Use use) {
  note_if_meant_for_one_program(line, use);
  Apply(line, use);
}

// For a variable: whatever an option has chosen stays, even if a modifier in the value says otherwise.
void apply_beneath_options(Line line, Use use, void (*apply)(Line, Use));

template <auto IsChosen, auto Apply>
void unless(Line line, Use use) {
  if (!IsChosen(line)) apply_beneath_options(line, use, Apply);
}

}  // namespace plait
