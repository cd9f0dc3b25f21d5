#include "base/code_place.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <climits>

namespace plait {
namespace {

std::string_view build_id_among(const char* notes, const ElfW(Phdr) & segment) {
  const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
  const auto aligned = [=](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  for (std::size_t start = 0; start + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + start);
    const std::size_t value = aligned(start + sizeof note + note.n_namesz);
    if (value + note.n_descsz > segment.p_memsz) break;
    const std::string_view owner(notes + start + sizeof note, note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) return {notes + value, note.n_descsz};
    start = aligned(value + note.n_descsz);
  }
  return {};
}

}  // namespace

FixedText& FixedText::add(std::string_view text) {
  size_ += text.copy(room_.data() + size_, room_.size() - size_);
  return *this;
}

FixedText& FixedText::add_number(std::uint64_t number, int base) {
  char digits[20];
  return add({digits, std::to_chars(digits, std::end(digits), number, base).ptr});
}

FixedText& FixedText::add_target_of(const char* link) {
  size_ += std::max<ssize_t>(readlink(link, room_.data() + size_, room_.size() - size_), 0);
  return *this;
}

std::optional<CodePlace> CodePlace::in(const dl_phdr_info& module, std::uintptr_t address) {
  const std::span segments(module.dlpi_phdr, module.dlpi_phnum);
  CodePlace place{.module = module.dlpi_name, .offset = address - module.dlpi_addr};
  const auto holds_it = [&](const auto& segment) {
    return segment.p_type == PT_LOAD && place.offset - segment.p_vaddr < segment.p_memsz;
  };
  if (std::none_of(segments.begin(), segments.end(), holds_it)) return std::nullopt;
  for (const auto& segment : segments) {
    if (segment.p_type == PT_NOTE && place.build_id.empty())
      place.build_id =
          build_id_among(reinterpret_cast<const char*>(module.dlpi_addr + segment.p_vaddr), segment);
  }
  return place;
}

void CodePlace::write(FixedText& text) const {
  if (module.empty()) text.add_target_of("/proc/self/exe");
  if (!module.starts_with('/') && module.find('/') != module.npos)
    text.add_target_of("/proc/self/cwd").add("/");
  text.add(module).add("+0x").add_number(offset, 16);
  if (!build_id.empty()) text.add("\t");
  for (const unsigned char byte : build_id) text.add_number(byte / 16, 16).add_number(byte % 16, 16);
}

std::string place_at(std::uintptr_t address) {
  std::string room(PATH_MAX, '\0');
  struct Search {
    std::uintptr_t address;
    FixedText text;
  } search{address, FixedText(room)};
  const auto try_module = [](dl_phdr_info* module, std::size_t, void* state) {
    auto& [wanted, text] = *static_cast<Search*>(state);
    const std::optional<CodePlace> place = CodePlace::in(*module, wanted);
    if (place) place->write(text);
    return int(place.has_value());
  };
  dl_iterate_phdr(try_module, &search);
  return std::string(search.text.view());
}

bool is_in_mpi_library(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  for (const char* name :
       {"libmpi.so", "libmpi_abi", "libmpich", "libmpifort", "libmpi_mpifh", "libmpi_usempi"}) {
    if (path.starts_with(name)) return true;
  }
  return false;
}

}  // namespace plait
