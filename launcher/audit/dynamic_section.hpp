#pragma once

#include <link.h>

#include <string_view>

namespace plait::audit {

// The entries of a loaded object's dynamic section. One that it lacks is zero, or empty.
inline std::size_t dynamic_value(const link_map& object, long tag) {
  const ElfW(Dyn)* entry = object.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

template <class Record>
const Record* dynamic_table(const link_map& object, long tag) {
  // The loader relocates the entry only where it may write to it.
  const std::size_t address = dynamic_value(object, tag);
  return reinterpret_cast<const Record*>(address < object.l_addr ? object.l_addr + address : address);
}

inline std::string_view dynamic_strings(const link_map& object) {
  return {dynamic_table<char>(object, DT_STRTAB), dynamic_value(object, DT_STRSZ)};
}

}  // namespace plait::audit
