// Makes this process fail to acquire things. Link it into the program, where it comes before the C library.
#pragma once

#include <string_view>

namespace injected_faults {

// After `successes` acquisitions of this kind, further ones fail:
//
//   descriptor   until `relent`, or for two seconds. The process really has none left.
//   mapping      likewise
//   thread       for good
//   allocation   once, which the library's reserve covers
//   memory       so often in a row that the reserve is spent, and `new` throws
void begin(std::string_view kind, long successes);
void relent();
// Returns whether a fault may have struck, so that a higher count is worth trying.
bool end();

// While it lives, the calling thread's allocations are the library's. Those of other threads always are.
class InLibrary {
 public:
  InLibrary();
  InLibrary(const InLibrary&) = delete;
  ~InLibrary();
};

}  // namespace injected_faults
