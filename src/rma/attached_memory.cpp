#include "rma/attached_memory.hpp"

#include "base/error.hpp"
#include "rma/reach.hpp"

namespace plait::rma {

void AttachedMemory::attach(Count address, Count size) {
  if (size == 0) return (void)empty_regions_.insert(address);
  Count end = 0;
  if (__builtin_add_overflow(address, size, &end))
    fail(ErrorClass::size, "size is {}, which leads past the end of the address space", size);
  if (const auto after = ends_.lower_bound(end);
      after != ends_.begin() && std::prev(after)->second > address) {
    const auto [other_start, other_end] = *std::prev(after);
    fail(
        ErrorClass::rma_attach,
        "the {} bytes at {:#x} overlap the {} bytes at {:#x}, which are attached already; detach those first",
        size, address, other_end - other_start, other_start);
  }
  ends_.emplace(address, end);
}

void AttachedMemory::detach(Count address) {
  if (const auto empty = empty_regions_.find(address); empty != empty_regions_.end())
    return (void)empty_regions_.erase(empty);
  if (ends_.erase(address) == 0)
    fail(ErrorClass::arg, "base is {:#x}, and no region that is attached to the window begins there",
         address);
}

bool AttachedMemory::covers(Bounds range) const {
  auto region = ends_.upper_bound(range.lower);
  if (region == ends_.begin()) return false;
  for (--region; region != ends_.end() && region->first <= range.lower; ++region) {
    if (region->second >= range.upper) return true;
    range.lower = std::max(range.lower, region->second);
  }
  return false;
}

bool AttachedMemory::holds(const Buffer& buffer) const {
  const std::optional<Bounds> reach = reach_of(buffer);
  return reach && (covers(*reach) || holds_for_all_runs(buffer, [this](Bounds run) { return covers(run); }));
}

}  // namespace plait::rma
