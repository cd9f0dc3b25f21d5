// Where an instruction lies, in terms that outlast its process. All but place_at is async-signal-safe.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace plait {

// Text in memory that the caller has. What does not fit is dropped.
class FixedText {
 public:
  explicit FixedText(std::span<char> room) : room_(room) {}

  FixedText& add(std::string_view text);
  FixedText& add_number(std::uint64_t number, int base = 10);
  FixedText& add_target_of(const char* link);
  std::string_view view() const { return {room_.data(), size_}; }

 private:
  std::span<char> room_;
  std::size_t size_ = 0;
};

// Its strings lie in the module.
struct CodePlace {
  // No value if the address is not in that module.
  static std::optional<CodePlace> in(const dl_phdr_info& module, std::uintptr_t address);
  // As PATH+0xOFFSET, and after a tab the build id in hex, if there is one.
  void write(FixedText& text) const;

  std::string_view module;  // empty for the executable
  std::uintptr_t offset = 0;
  std::string_view build_id;
};

// As CodePlace::write has it. Empty if the address is in no module.
std::string place_at(std::uintptr_t address);
inline std::string_view without_build_id(std::string_view place) { return place.substr(0, place.find('\t')); }

// Whether a path, or a place, is in one of the libraries that hold MPI's C and Fortran functions.
bool is_in_mpi_library(std::string_view path);

}  // namespace plait
