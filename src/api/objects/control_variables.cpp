#include "api/objects/control_variables.hpp"

#include "base/text.hpp"

namespace plait::api {

ControlValue control_value(const SettingInfo& setting, const Settings& settings) {
  struct {
    ControlValue operator()(bool is_on) const { return is_on; }
    ControlValue operator()(int number) const { return number; }
    ControlValue operator()(Duration time) const { return to_seconds(time); }
    ControlValue operator()(const std::string& text) const { return text; }
    ControlValue operator()(AutoOrNumber number) const { return number ? std::to_string(*number) : "auto"; }
    ControlValue operator()(PortRange ports) const {
      return ports.first == 0 ? "" : fmt::format("{}-{}", ports.first, ports.last);
    }
    ControlValue operator()(const NameList& names) const { return join(names, separator); }

    std::string_view separator;
  } const convert{setting.unit == "folders" ? ":" : ","};
  return std::visit([&](auto field) { return convert(settings.*field); }, setting.field);
}

}  // namespace plait::api
