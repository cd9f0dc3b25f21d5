#include "datatype/region_parts.hpp"

#include <algorithm>

#include "datatype/arithmetic.hpp"

namespace plait {
namespace {

std::size_t piece_with(const Shape& list, Count packed) {
  return std::ranges::upper_bound(list.pieces, packed, {}, &Shape::Piece::end) - list.pieces.begin();
}

void append_repeats(const Shape& shape, Bounds packed, RegionList& parts) {
  const Region unit{0, shape.unit_bytes, shape.unit};
  for (Count at = packed.lower; at < packed.upper;) {
    const Count inside = at % unit.bytes;
    const Count whole = inside == 0 ? (packed.upper - at) / unit.bytes : 0;
    const Region part = whole > 0 ? repeated(unit, whole, shape.stride)
                                  : slice(unit, {inside, std::min(unit.bytes, inside + packed.upper - at)});
    parts.append(part, at / unit.bytes * shape.stride);
    at += part.bytes;
  }
}

void append_pieces(const Shape& list, Bounds packed, RegionList& parts) {
  for (std::size_t i = piece_with(list, packed.lower); list.start_of(i) < packed.upper; ++i) {
    const Count start = list.start_of(i);
    const Bounds taken{std::max(packed.lower, start), std::min(packed.upper, list.pieces[i].end)};
    parts.append(slice(list.piece_at(i), shifted(taken, -start)), 0);
  }
}

}  // namespace

Region slice(const Region& region, Bounds packed) {
  if (packed.length() == region.bytes) return region;
  if (packed.length() == 0) return {};
  if (!region.shape) return {region.origin + packed.lower, packed.length(), nullptr};
  RegionList parts;
  region.shape->is_list() ? append_pieces(*region.shape, packed, parts)
                          : append_repeats(*region.shape, packed, parts);
  Region part = std::move(parts).finish();
  part.origin += region.origin;
  return part;
}

Count address_of(const Region& region, Count packed) {
  Count address = region.origin;
  for (const Shape* shape = region.shape.get(); shape != nullptr;) {
    if (shape->is_list()) {
      const std::size_t piece = piece_with(*shape, packed);
      address += shape->pieces[piece].displacement;
      packed -= shape->start_of(piece);
      shape = shape->is_list_of_runs() ? nullptr : shape->piece_shapes[piece].get();
    } else {
      address += packed / shape->unit_bytes * shape->stride;
      packed %= shape->unit_bytes;
      shape = shape->unit.get();
    }
  }
  return address + packed;
}

Count bytes_below(const Region& region, Count address) {
  Bounds candidates{0, region.bytes};
  while (candidates.length() > 0) {
    const Count middle = candidates.lower + candidates.length() / 2;
    if (address_of(region, middle) < address) {
      candidates.lower = middle + 1;
    } else {
      candidates.upper = middle;
    }
  }
  return candidates.lower;
}

}  // namespace plait
