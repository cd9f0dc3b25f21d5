#include "base/foreign_reader.hpp"
#include "base/foreign_settings.hpp"
#include "base/foreign_variables.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

void choose_fault_tolerance(Line line, Use use) {
  const std::string word = lower_case(use.values[0]);
  const std::optional<bool> is_wanted = word == "ulfm" || word == "mpi" ? true
                                        : word == "none"                ? false
                                                                        : parse_switch(word);
  if (!is_wanted) return note_ignored(line, fmt::format("{} {}", use.spelling, use.values[0]));
  line.tolerates_faults = is_wanted;
}

constexpr Option fault_options[] = {
    {"--with-ft", "ulfm|mpi|no",
     "With ulfm or mpi, the job outlives a rank that dies and a host that is lost, and the other ranks are "
     "told.",
     choose_fault_tolerance},
    {"-disable-auto-cleanup -dac", "", "As --with-ft ulfm.",
     [](Line line, Use) { line.tolerates_faults = true; }},
    {"-enable-auto-cleanup --disable-recovery", "", "A rank that dies ends the job. This is the default.",
     [](Line line, Use) { line.tolerates_faults = false; }},
};

constexpr LaunchVariable fault_variables[] = {
    {fault_tolerance_variables, "1 is --with-ft ulfm.",
     [](Line line, Use use) {
       if (!line.tolerates_faults) line.tolerates_faults = is_on(use);
     }},
};

}  // namespace

const OptionGroup fault_group = {"Fault tolerance", Fate::honoured, fault_options, fault_variables};

}  // namespace plait
