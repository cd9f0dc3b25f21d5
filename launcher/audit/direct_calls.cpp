#include "launcher/audit/direct_calls.hpp"

#include <sys/mman.h>

#include <span>

#include "launcher/audit/dynamic_section.hpp"
#include "launcher/audit/system_call.hpp"

namespace plait::audit {
namespace {

bool are_equal(const char* one, const char* other) {
  while (*one != '\0' && *one == *other) ++one, ++other;
  return *one == *other;
}

// Zero unless there is just one. An object might call two versions of a function.
std::uintptr_t slot_of(const link_map& caller, const char* function) {
  if (dynamic_value(caller, DT_PLTREL) != DT_RELA) return 0;
  const std::span relocations(dynamic_table<Elf64_Rela>(caller, DT_JMPREL),
                              dynamic_value(caller, DT_PLTRELSZ) / sizeof(Elf64_Rela));
  const auto* symbols = dynamic_table<Elf64_Sym>(caller, DT_SYMTAB);
  const char* names = dynamic_strings(caller).data();
  std::uintptr_t slot = 0;
  for (const Elf64_Rela& relocation : relocations) {
    if (!are_equal(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name, function)) continue;
    if (slot != 0) return 0;
    slot = caller.l_addr + relocation.r_offset;
  }
  return slot;
}

}  // namespace

void call_directly(const link_map& caller, const char* function, std::uintptr_t address,
                   std::size_t page_size) {
  const std::uintptr_t slot = slot_of(caller, function);
  // The slots of an object that was linked with `-z now` are read-only.
  if (slot != 0 && system_call(SYS_mprotect, slot - slot % page_size, page_size, PROT_READ | PROT_WRITE) == 0)
    __atomic_store_n(reinterpret_cast<std::uintptr_t*>(slot), address, __ATOMIC_RELAXED);
}

}  // namespace plait::audit
