// The control variables of the tool interface, which are the rows of the settings table.
#pragma once

#include <string>
#include <variant>

#include "base/settings.hpp"

namespace plait::api {

// A switch, a number, seconds, or else the text that the variable would have in the environment.
using ControlValue = std::variant<bool, int, double, std::string>;

ControlValue control_value(const SettingInfo& setting, const Settings& settings);

struct ControlHandle {
  const SettingInfo& setting;
  std::size_t count;  // of the elements that the tool was told to make room for
};

}  // namespace plait::api
