#include "rma/reach.hpp"

#include <algorithm>

#include "datatype/shape.hpp"

namespace plait::rma {
namespace {

using RunTest = std::function<bool(Bounds)>;

Count items_begun(const Buffer& buffer) { return (Count(buffer.bytes) - 1) / buffer.layout->size() + 1; }

bool holds_in(const Shape* shape, Count origin, Count bytes, const RunTest& test) {
  if (shape == nullptr) return test({origin, origin + bytes});
  for (std::size_t i = 0; i < shape->pieces.size(); ++i) {
    const Shape* piece = shape->is_list_of_runs() ? nullptr : shape->piece_shapes[i].get();
    const auto [displacement, end] = shape->pieces[i];
    if (!holds_in(piece, origin + displacement, end - shape->start_of(i), test)) return false;
  }
  for (Count i = 0; i < shape->count; ++i) {
    if (!holds_in(shape->unit.get(), origin + i * shape->stride, shape->unit_bytes, test)) return false;
  }
  return true;
}

}  // namespace

std::optional<Bounds> reach_of(const Buffer& buffer) {
  __extension__ using Wide = __int128;
  Wide lower = offset_of(buffer);
  Wide upper = lower + buffer.bytes;
  if (const Layout* layout = buffer.layout) {
    const Wide last_item = Wide(items_begun(buffer) - 1) * layout->extent();
    lower += layout->true_lower_bound();
    upper = lower + layout->true_extent() + std::max<Wide>(last_item, 0);
    lower += std::min<Wide>(last_item, 0);
  }
  if (lower < INT64_MIN || upper > INT64_MAX) return std::nullopt;
  return Bounds{Count(lower), Count(upper)};
}

bool holds_for_all_runs(const Buffer& buffer, const RunTest& test) {
  if (buffer.is_dense()) return holds_in(nullptr, offset_of(buffer), Count(buffer.bytes), test);
  const Layout& layout = *buffer.layout;
  for (Count item = 0; item < items_begun(buffer); ++item) {
    const Count origin = offset_of(buffer) + item * layout.extent() + layout.origin();
    if (!holds_in(layout.shape(), origin, layout.size(), test)) return false;
  }
  return true;
}

}  // namespace plait::rma
