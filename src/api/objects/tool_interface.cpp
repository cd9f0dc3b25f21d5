#include "api/objects/tool_interface.hpp"

#include "base/site_defaults.hpp"
#include "runtime/runtime.hpp"

namespace plait::api {

constinit ToolInterface tool_interface;

void ToolInterface::change_runtime(Runtime* next) noexcept {
  const std::lock_guard lock(mutex);
  runtime = next;
  if (open != nullptr) open->performance.change_runtime(next);
}

Settings ToolInterface::settings() const {
  if (runtime != nullptr) return runtime->job().settings();
  Environment environment = current_environment();
  std::vector<std::string> notes;
  complete_settings(environment, notes);
  return Settings::read(environment, notes);
}

}  // namespace plait::api
