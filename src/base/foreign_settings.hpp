#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"
#include "base/foreign_variables.hpp"

namespace plait {

using VariableTest = bool (*)(std::string_view name);

// Adds the PLAIT_* variables that Open MPI's OMPI_MCA_* and Intel's I_MPI_* ones stand for. A PLAIT_* value
// that is already there wins. Each foreign setting that has no effect, and is not read elsewhere, adds a line
// to `notes`. A bad value throws.
void map_foreign_settings(Environment& environment, std::vector<std::string>& notes,
                          VariableTest is_read_elsewhere = is_for_a_launcher);

// What it honours, beside foreign_transport_variables.
std::span<const ForeignVariable> foreign_setting_variables();

// Whether it honours the variable, or passes over it in silence.
bool is_known_foreign_setting(std::string_view name);

// Yes or no, in any of the vendors' spellings.
std::optional<bool> parse_switch(std::string_view text);

}  // namespace plait
