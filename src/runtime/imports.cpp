#include "runtime/imports.hpp"

#include <link.h>
#include <strings.h>

#include <span>

namespace plait {
namespace {

// Null if the object has no such table.
template <class Entry>
const Entry* dynamic_table(const dl_phdr_info& object, ElfW(Sxword) tag) {
  for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + segment.p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    if (entry->d_tag != tag) break;
    // The loader relocates these entries only where it may write to them.
    const ElfW(Addr) address = entry->d_un.d_ptr;
    return reinterpret_cast<const Entry*>(address < object.dlpi_addr ? object.dlpi_addr + address : address);
  }
  return nullptr;
}

int object_imports(dl_phdr_info* object, std::size_t /*size*/, void* wanted) {
  const std::string_view prefix = *static_cast<const std::string_view*>(wanted);
  const auto* symbols = dynamic_table<ElfW(Sym)>(*object, DT_SYMTAB);
  const auto* names = dynamic_table<char>(*object, DT_STRTAB);
  // Its second word counts the symbols, or in GNU's those that are not exported, which come first.
  const auto* hash = dynamic_table<ElfW(Word)>(*object, DT_GNU_HASH);
  if (hash == nullptr) hash = dynamic_table<ElfW(Word)>(*object, DT_HASH);
  if (symbols == nullptr || names == nullptr || hash == nullptr) return 0;
  for (const ElfW(Sym) & symbol : std::span(symbols, hash[1])) {
    if (symbol.st_shndx == SHN_UNDEF &&
        strncasecmp(names + symbol.st_name, prefix.data(), prefix.size()) == 0)
      return 1;
  }
  return 0;
}

}  // namespace

bool process_imports(std::string_view prefix) { return dl_iterate_phdr(object_imports, &prefix) != 0; }

bool executable_imports(std::string_view prefix) {
  const auto ask_only_first = [](dl_phdr_info* object, std::size_t size, void* wanted) {
    return object_imports(object, size, wanted) != 0 ? 1 : -1;
  };
  return dl_iterate_phdr(ask_only_first, &prefix) > 0;
}

}  // namespace plait
