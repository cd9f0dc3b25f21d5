#pragma once

#include <link.h>

#include <cstdint>

namespace plait::audit {

// In an audited process, glibc before 2.35 never fills the slot through which an object calls a function
// (its bug 15533). Each call enters the loader, for over 100 ns. This fills the slot. LD_BIND_NOW would too,
// but it stops a program for a missing function that is never called. Any thread may call this.
void call_directly(const link_map& caller, const char* function, std::uintptr_t address,
                   std::size_t page_size);

}  // namespace plait::audit
