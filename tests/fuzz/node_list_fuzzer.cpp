// Links: plait_plan
// Any text is either refused, or expands within the limits and with no bracket left.

#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "launcher/plan/hosts/node_list.hpp"
#include "launcher/plan/limits.hpp"

namespace {

void check_names(std::string_view text) {
  const std::vector<std::string> names = plait::expand_node_list(text);
  if (names.size() > plait::max_hosts) std::abort();
  for (const std::string& name : names) {
    if (name.empty() || name.size() > plait::max_host_name_length) std::abort();
    if (name.find_first_of("[],") != std::string::npos) std::abort();
  }
}

void check_counts(std::string_view text) {
  const std::vector<int> counts = plait::expand_task_counts(text);
  if (counts.size() > plait::max_hosts) std::abort();
  for (const int count : counts) {
    if (count < 0 || count > plait::max_slots) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto check : {check_names, check_counts}) {
    try {
      check({reinterpret_cast<const char*>(data), size});
    } catch (const plait::Error& error) {
      if (*error.what() == '\0') std::abort();
    }
  }
  return 0;
}
