#include "launcher/plan/option_table.hpp"

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {

bool is_on(Use use) {
  const auto on = parse_switch(use.values[0]);
  if (!on) fail("{} is '{}', but must be 0 or 1", use.spelling, use.values[0]);
  return *on;
}

std::span<const OptionGroup> option_groups() {
  static const OptionGroup groups[] = {host_group,        core_group,    starting_group,
                                       environment_group, output_group,  diagnosis_group,
                                       needless_group,    ignored_group, refused_group};
  return groups;
}

}  // namespace plait
