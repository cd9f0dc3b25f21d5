#include "launcher/plan/option_table.hpp"

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {

bool is_on(Use use) {
  if (const auto number = parse_number<int>(use.values[0])) return *number != 0;
  const auto on = parse_switch(use.values[0]);
  if (!on) fail("{} is '{}', but must be 0 or 1", use.spelling, use.values[0]);
  return *on;
}

std::span<const OptionGroup> option_groups() {
  // clang-format off
  static const OptionGroup groups[] = {
      host_group,
      core_group,
      program_group,
      environment_group,
      starting_group,
      output_group,
      fault_group,
      diagnosis_group,
      needless_group,
      ignored_group,
      refused_group,
      needless_variable_group,
      ignored_variable_group,
  };
  // clang-format on
  return groups;
}

}  // namespace plait
