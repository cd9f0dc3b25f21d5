#pragma once

// mpirun's options and other launchers' variables. Parsing, --help, the man page, shell completion and
// docs/migrating.md all come from this one table.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/plan/command_line.hpp"

namespace plait {

struct OptionUse {
  std::string_view spelling;  // as the user wrote it
  std::vector<std::string> values;
};

struct Option {
  std::string_view spellings;  // separated by blanks
  // A placeholder for each, or the choices, as in `a|b`. A last one in brackets is optional: it follows an
  // equals sign, or is the next word if that is a number, for `[N]`, or matches, as in `[all|*.so]`.
  std::string_view values;
  std::string_view help;  // what it does, why it is harmless, or what to write in its place
  void (*apply)(CommandLine&, const OptionUse&) = nullptr;  // without it, the group's fate does the work
};

// A variable that another launcher reads. Those that are set apply after the command line, in the table's
// order, so `apply` must leave alone what an option has chosen. A variable never stops a job: an Error from
// `apply` becomes a note.
struct LaunchVariable {
  // Separated by blanks. A name in lower case is a parameter for --mca, OMPI_MCA_ and PRTE_MCA_. One
  // that ends in `*` stands for all that begin with it and have no other row.
  std::string_view names;
  std::string_view help;
  void (*apply)(CommandLine&, const OptionUse&) = nullptr;
};

enum class Fate : std::uint8_t {
  honoured,
  needless,  // harmless: Plait does that anyway
  ignored,   // harmless, but worth a note, which ends with the row's help
  refused,   // an error that ends with the row's help; for a variable, a note
};

struct OptionGroup {
  std::string_view title;
  Fate fate = Fate::honoured;
  std::span<const Option> options;
  std::span<const LaunchVariable> variables;
};

std::span<const OptionGroup> option_groups();

// What means something else after the command name mpirun_rsh.
extern const OptionGroup mpirun_rsh_group;

std::string help_text();

}  // namespace plait
