// Finding one's way in a Region without listing its runs. `packed` counts the region's own bytes.
#pragma once

#include "datatype/shape.hpp"

namespace plait {

// Its size follows that of the shapes that it cuts through.
Region slice(const Region& region, Bounds packed);

Count address_of(const Region& region, Count packed);
// How many bytes of an ascending region lie below `address`.
Count bytes_below(const Region& region, Count address);

// Runs of one length, each `stride` bytes after the last.
struct StridedRuns {
  Count address;
  Count length;
  Count count = 1;
  Count stride = 0;
};

// Calls visit(StridedRuns) in packing order, until it gives false. Returns whether it came to the end.
template <class Visit>
bool for_each_stride(const Shape* shape, Count origin, Count bytes, const Visit& visit) {
  if (shape == nullptr) return bytes == 0 || visit(StridedRuns{origin, bytes});
  if (shape->is_list()) {
    for (std::size_t i = 0; i < shape->pieces.size(); ++i) {
      const Shape* piece = shape->is_list_of_runs() ? nullptr : shape->piece_shapes[i].get();
      const auto [displacement, end] = shape->pieces[i];
      if (!for_each_stride(piece, origin + displacement, end - shape->start_of(i), visit)) return false;
    }
    return true;
  }
  if (!shape->unit) return visit(StridedRuns{origin, shape->unit_bytes, shape->count, shape->stride});
  for (Count i = 0; i < shape->count; ++i) {
    if (!for_each_stride(shape->unit.get(), origin + i * shape->stride, shape->unit_bytes, visit))
      return false;
  }
  return true;
}

template <class Visit>
bool for_each_stride(const Region& region, const Visit& visit) {
  return for_each_stride(region.shape.get(), region.origin, region.bytes, visit);
}

// The same with visit(Bounds) for each run. Runs that touch are joined.
template <class Visit>
void for_each_run(const Region& region, const Visit& visit) {
  Bounds held;
  const auto join = [&](const StridedRuns& runs) {
    for (Count i = 0; i < runs.count; ++i) {
      const Count address = runs.address + i * runs.stride;
      if (address != held.upper) {
        if (held.length() > 0 && !visit(held)) return false;
        held.lower = address;
      }
      held.upper = address + runs.length;
    }
    return true;
  };
  if (for_each_stride(region, join) && held.length() > 0) visit(held);
}

}  // namespace plait
