#pragma once

#include <map>
#include <set>

#include "datatype/layout.hpp"

namespace plait::rma {

// The regions of one rank's dynamic window. Only that rank knows them, and there may be any number.
class AttachedMemory {
 public:
  // Both throw Error.
  void attach(Count address, Count size);
  void detach(Count address);

  // Whether every byte of a buffer that is not empty is attached. It may span several regions.
  bool holds(const Buffer& buffer) const;

 private:
  bool covers(Bounds range) const;

  std::map<Count, Count> ends_;  // by start
  std::multiset<Count> empty_regions_;
};

}  // namespace plait::rma
