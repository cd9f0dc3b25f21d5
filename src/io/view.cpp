#include "io/view.hpp"

#include "datatype/arithmetic.hpp"
#include "datatype/region_parts.hpp"

namespace plait::io {

View::View(Count displacement, const Layout& etype, const Layout& filetype)
    : displacement_(displacement),
      etype_bytes_(etype.size()),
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
    fail(ErrorClass::type, "filetype begins {} bytes before the file does", -tile_.bounds().lower);
}

Count View::position_of(Count offset) const {
  Count position = 0;
  if (__builtin_mul_overflow(offset, etype_bytes_, &position))
    fail(ErrorClass::arg, "the offset {} lies outside any file", offset);
  return position;
}

Region View::region(Count position, Count bytes) const {
  if (bytes == 0 || is_empty()) return {};
  const Count skipped = position % tile_.bytes;
  const Count end = checked_sum(skipped, bytes);
  Region part = slice(repeated(tile_, (end - 1) / tile_.bytes + 1, extent_), {skipped, end});
  part.origin = checked_sum(part.origin, checked_product(position / tile_.bytes, extent_));
  if (part.bounds().lower < 0)
    fail(ErrorClass::arg, "the access begins before the file does, since the filetype's extent is negative");
  return part;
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
