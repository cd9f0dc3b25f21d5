// Links: plait_plan
// Any text is either refused, or gives hosts that read the same when written out again.

#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "launcher/plan/hosts/host_file.hpp"

namespace {

std::string written_out(const plait::HostList& list) {
  std::string text;
  for (const plait::Host& host : list.hosts()) {
    if (host.name.starts_with('-') || host.name.find_first_of(" '\"$;`\\") != std::string::npos) std::abort();
    text += fmt::format("{}{}{} slots={}\n", host.user, host.user.empty() ? "" : "@", host.name, host.slots);
  }
  return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string clean;
  try {
    clean = written_out(plait::parse_host_file({reinterpret_cast<const char*>(data), size}, "hosts"));
  } catch (const plait::Error& error) {
    if (!std::string_view(error.what()).starts_with("hosts")) std::abort();
    return 0;
  }
  if (written_out(plait::parse_host_file(clean, "clean")) != clean) std::abort();
  return 0;
}
