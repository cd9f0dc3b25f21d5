#include "datatype/shape.hpp"

#include "datatype/arithmetic.hpp"

namespace plait {
namespace {

// A short list inside another is spliced in, so that nested structs copy as fast as flat ones.
constexpr std::size_t longest_spliced_list = 8;

bool continues_at(const Shape& shape, Count stride) {
  Count span = 0;
  return !shape.is_list() && !__builtin_mul_overflow(shape.count, shape.stride, &span) && span == stride;
}

}  // namespace

Bounds Region::bounds() const { return shifted(shape ? shape->bounds : Bounds{0, bytes}, origin); }
bool Region::ascends() const { return !shape || shape->ascends; }
Count Region::runs() const { return shape ? shape->runs : Count{bytes > 0}; }

Region Shape::piece_at(std::size_t piece) const {
  return {pieces[piece].displacement, pieces[piece].end - start_of(piece),
          piece_shapes.empty() ? nullptr : piece_shapes[piece]};
}

Region repeated(const Region& unit, Count count, Count stride) {
  if (count == 0 || unit.bytes == 0) return {};
  if (count == 1) return unit;
  const Count bytes = checked_product(count, unit.bytes);
  if (!unit.shape && stride == unit.bytes) return {unit.origin, bytes, nullptr};

  Shape shape{.count = count, .stride = stride, .unit_bytes = unit.bytes, .unit = unit.shape};
  if (unit.shape && continues_at(*unit.shape, stride)) {
    shape = *unit.shape;
    shape.count *= count;
  }
  const Bounds unit_bounds = unit.shape ? unit.shape->bounds : Bounds{0, unit.bytes};
  shape.bounds = spread(unit_bounds, count, stride);
  shape.ascends = unit.ascends() && stride >= checked_difference(unit_bounds.upper, unit_bounds.lower);
  shape.runs = count * unit.runs();
  return {unit.origin, bytes, std::make_shared<Shape>(std::move(shape))};
}

void RegionList::append(const Region& region, Count displacement) {
  if (region.bytes == 0) return;
  const Count origin = checked_sum(region.origin, displacement);
  const Shape* shape = region.shape.get();
  if (!shape || !shape->is_list_of_runs() || shape->pieces.size() > longest_spliced_list) {
    append_piece(origin, region.bytes, region.shape);
    return;
  }
  for (std::size_t i = 0; i < shape->pieces.size(); ++i) {
    const auto [offset, end] = shape->pieces[i];
    append_piece(checked_sum(origin, offset), end - shape->start_of(i), nullptr);
  }
}

void RegionList::append_piece(Count displacement, Count bytes, const std::shared_ptr<const Shape>& shape) {
  const Count end = checked_sum(list_.start_of(list_.pieces.size()), bytes);
  if (!shape && ends_with_run_ && end_of_run_ == displacement) {
    list_.pieces.back().end = end;
  } else {
    list_.pieces.push_back({displacement, end});
    if (shape || !list_.piece_shapes.empty()) list_.piece_shapes.resize(list_.pieces.size());
    if (shape) list_.piece_shapes.back() = shape;
  }
  ends_with_run_ = !shape;
  if (ends_with_run_) end_of_run_ = checked_sum(displacement, bytes);
}

bool RegionList::is_regular() const {
  const auto& pieces = list_.pieces;
  const auto step = [&](std::size_t i) {
    return checked_difference(pieces[i].displacement, pieces[i - 1].displacement);
  };
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    if (pieces[i].end - pieces[i - 1].end != pieces[0].end || step(i) != step(1)) return false;
    if (!list_.piece_shapes.empty() && list_.piece_shapes[i] != list_.piece_shapes[0]) return false;
  }
  return true;
}

void RegionList::summarize() {
  list_.bounds = list_.piece_at(0).bounds();
  for (std::size_t i = 0; i < list_.pieces.size(); ++i) {
    const Region piece = list_.piece_at(i);
    const Bounds bounds = piece.bounds();
    list_.ascends &= piece.ascends() && (i == 0 || bounds.lower >= list_.bounds.upper);
    list_.bounds = {std::min(list_.bounds.lower, bounds.lower), std::max(list_.bounds.upper, bounds.upper)};
    list_.runs += piece.runs();
  }
}

Region RegionList::finish() && {
  const auto& pieces = list_.pieces;
  if (pieces.empty()) return {};
  if (is_regular()) {
    const Count stride = pieces.size() > 1 ? pieces[1].displacement - pieces[0].displacement : 0;
    return repeated(list_.piece_at(0), std::ssize(pieces), stride);
  }
  summarize();
  const Count bytes = pieces.back().end;
  return {0, bytes, std::make_shared<Shape>(std::move(list_))};
}

}  // namespace plait
