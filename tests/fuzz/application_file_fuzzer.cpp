// Links: plait_plan
// Any text is either refused by name, or gives words that read the same when quoted and written out again.

#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "base/list_file.hpp"

namespace {

std::string quoted_again(std::string_view text) {
  std::string clean;
  plait::for_each_command(text, "programs", [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      clean += '"';
      for (const char letter : word)
        clean += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
      clean += "\" ";
    }
    clean += '\n';
  });
  return clean;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string clean;
  try {
    clean = quoted_again({reinterpret_cast<const char*>(data), size});
  } catch (const plait::Error& error) {
    if (!std::string_view(error.what()).starts_with("programs")) std::abort();
    return 0;
  }
  if (quoted_again(clean) != clean) std::abort();
  return 0;
}
