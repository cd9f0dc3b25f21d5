#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_table.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {

std::string help_text() {
  std::string text =
      "Usage: mpirun [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]\n\n"
      "Starts an MPI job on this host, on the hosts given, or on those that a scheduler\n"
      "has granted. Every option takes one dash or two.\n";
  for (const OptionGroup& group : option_groups()) {
    if (group.fate != Fate::honoured || group.options.empty()) continue;
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) {
      text += wrapped_lines(fmt::format("{} {}", join(split(option.spellings, " "), ", "), option.values), 2);
      text += wrapped_lines(option.help, 8);
    }
  }
  return text +
         "\nman mpirun and docs/migrating.md also list the options of other launchers that\n"
         "are ignored or refused. plait-info lists the PLAIT_* settings.\n";
}

}  // namespace plait
