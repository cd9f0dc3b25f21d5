#include "io/view.hpp"

#include <algorithm>

#include "datatype/arithmetic.hpp"
#include "datatype/region_parts.hpp"

namespace plait::io {

View::View(Count displacement, const Layout& etype, const Layout& filetype)
    : displacement_(displacement),
      etype_bytes_(filetype.size() == 0 ? std::max<Count>(etype.size(), 1) : etype.size()),
      tile_(filetype.region(1)),
      extent_(filetype.extent()) {
  if (displacement < 0) fail(ErrorClass::arg, "disp is {}, but it cannot be negative", displacement);
  if (etype_bytes_ == 0) fail(ErrorClass::type, "etype holds no data, so offsets cannot count it");
  if (tile_.bytes % etype_bytes_ != 0) {
    fail(ErrorClass::type, "filetype holds {} bytes, so it is not made of etypes of {} bytes", tile_.bytes,
         etype_bytes_);
  }
  tile_.origin = checked_sum(tile_.origin, displacement);
  if (!is_empty() && tile_.bounds().lower < 0)
    fail(ErrorClass::io, "filetype begins {} bytes before the file does", -tile_.bounds().lower);
}

Count View::position_of(Count offset) const {
  Count position = 0;
  if (__builtin_mul_overflow(offset, etype_bytes_, &position))
    fail(ErrorClass::arg, "the offset {} lies outside any file", offset);
  return position;
}

void View::check_order(bool may_overlap) const {
  if (tile_.ascends()) return;
  Count latest = 0;
  const auto goes_on = [&](const StridedRuns& runs) {
    return runs.stride >= 0 &&
           std::exchange(latest, runs.address + (runs.count - 1) * runs.stride) <= runs.address;
  };
  if (!for_each_stride(tile_, goes_on))
    fail(ErrorClass::io,
         "the displacements of filetype decrease; sort them, and give the order to the datatype in memory");
  if (!may_overlap)
    fail(ErrorClass::io, "filetype overlaps itself, which needs a file opened with MPI_MODE_RDONLY");
}

Region View::region(Count position, Count bytes) const try {
  if (bytes == 0 || is_empty()) return {};
  const Count skipped = position % tile_.bytes;
  const Count end = checked_sum(skipped, bytes);
  Region part = slice(repeated(tile_, (end - 1) / tile_.bytes + 1, extent_), {skipped, end});
  part.origin = checked_sum(part.origin, checked_product(position / tile_.bytes, extent_));
  if (part.bounds().lower < 0) refuse_range(position, bytes);
  return part;
} catch (const Error&) {
  refuse_range(position, bytes);
}

void View::refuse_range(Count position, Count bytes) const {
  fail(ErrorClass::arg, "{} bytes at the offset {} of the view lie outside any file", bytes,
       position / etype_bytes_);
}

Count View::address_at(Count position) const {
  return is_empty() ? displacement_ : region(position, 1).origin;
}

Count View::end_position(Count file_size) const {
  if (is_empty()) return 0;
  const Count tiles = extent_ > 0 ? file_size / extent_ + 1 : 1;
  const Region tiled = repeated(tile_, tiles, extent_);
  return position_of(offset_of(bytes_below(tiled, file_size)));
}

}  // namespace plait::io
