#pragma once

// mpirun's options. Parsing, --help, the man page and shell completion all come from this one table.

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
  std::string_view values;     // a placeholder for each, or the choices, as in `a|b`
  std::string_view help;       // empty in a group whose title says it all
  void (*apply)(CommandLine&, const OptionUse&);
};

// A variable that another launcher reads. Those that are set apply after the command line, in the table's
// order, so `apply` must leave alone what an option has chosen.
struct LaunchVariable {
  // Separated by blanks. A name in lower case is a parameter for --mca, OMPI_MCA_ and PRTE_MCA_.
  std::string_view names;
  std::string_view help;
  void (*apply)(CommandLine&, const OptionUse&);
};

enum class Fate : std::uint8_t {
  honoured,
  needless,  // harmless: Plait does that anyway
  ignored,   // harmless, but worth a note
  refused,
};

struct OptionGroup {
  std::string_view title;
  Fate fate = Fate::honoured;
  std::span<const Option> options;
  std::span<const LaunchVariable> variables;
};

std::span<const OptionGroup> option_groups();

std::string help_text();

}  // namespace plait
