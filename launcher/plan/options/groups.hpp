#pragma once

// The parts of the option table, and the short names that their rows use.

#include "launcher/plan/limits.hpp"
#include "launcher/plan/option_table.hpp"

namespace plait {

using Line = CommandLine&;
using Use = const OptionUse&;

inline int count_of(Use use) { return parse_count(use.values[0], use.spelling); }

// The value of a variable that is a switch. Throws on any other.
bool is_on(Use use);

// A new group also needs a line in option_groups().
extern const OptionGroup host_group;
extern const OptionGroup core_group;
extern const OptionGroup starting_group;
extern const OptionGroup program_group;
extern const OptionGroup environment_group;
extern const OptionGroup output_group;
extern const OptionGroup fault_group;
extern const OptionGroup diagnosis_group;
extern const OptionGroup needless_group;
extern const OptionGroup ignored_group;
extern const OptionGroup refused_group;
extern const OptionGroup needless_variable_group;
extern const OptionGroup ignored_variable_group;

}  // namespace plait
