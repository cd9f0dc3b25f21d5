#pragma once

#include <cstdint>
#include <vector>

#include "datatype/region_parts.hpp"

namespace plait::io {

// Which bytes of a window some rank has written. Sizes alone cannot tell, since ranks may overlap.
class Coverage {
 public:
  void reset(Bounds window);
  // It lies inside the window.
  void add(const Region& region);
  // A bounded number of the runs from this address on; empty if there are no more.
  Region runs_from(Count address) const;

 private:
  void add(const StridedRuns& runs);
  Count next_bit(Count from, bool is_set) const;

  Bounds window_;
  std::vector<std::uint64_t> words_;  // a bit for each byte
};

}  // namespace plait::io
