// A description has the origin and the extent, then each shape after those that it is made of, and last the
// whole item as a part. A part is the number of an earlier shape, or minus the length of a run. A shape is
// a count, a stride and a part; or minus a count, and that many pairs of a displacement and a part.
#include "datatype/layout_description.hpp"

#include <algorithm>
#include <map>

#include "datatype/arithmetic.hpp"
#include "datatype/shape.hpp"

namespace plait {
namespace {

class LayoutWriter {
 public:
  std::vector<Count> describe(const Layout& layout) && {
    words_ = {layout.origin(), layout.extent()};
    const Count item = part(layout.shape(), layout.size());
    words_.push_back(item);
    return std::move(words_);
  }

 private:
  Count part(const Shape* shape, Count bytes) {
    if (shape == nullptr) return -bytes;
    if (const auto known = numbers_.find(shape); known != numbers_.end()) return known->second;
    shape->is_list() ? add_list(*shape) : add_repeats(*shape);
    return numbers_.emplace(shape, std::ssize(numbers_)).first->second;
  }

  void add_repeats(const Shape& shape) {
    const Count unit = part(shape.unit.get(), shape.unit_bytes);
    words_.insert(words_.end(), {shape.count, shape.stride, unit});
  }

  void add_list(const Shape& list) {
    std::vector<Count> words{-std::ssize(list.pieces)};
    for (std::size_t i = 0; i < list.pieces.size(); ++i) {
      const Shape* shape = list.is_list_of_runs() ? nullptr : list.piece_shapes[i].get();
      const auto [displacement, end] = list.pieces[i];
      words.insert(words.end(), {displacement, part(shape, end - list.start_of(i))});
    }
    words_.insert(words_.end(), words.begin(), words.end());
  }

  std::vector<Count> words_;
  std::map<const Shape*, Count> numbers_;
};

class LayoutReader {
 public:
  explicit LayoutReader(std::span<const Count> words) : rest_(words) {}

  LayoutPtr read() && {
    const Count origin = next();
    const Count extent = next();
    while (rest_.size() > 1) {
      const Count count = next();
      shapes_.push_back(count < 0 ? read_list(checked_difference(0, count)) : read_repeats(count));
    }
    const Layout::Block item = read_part(origin);
    return Layout::resized(*Layout::blocks({&item, 1}), 0, extent);
  }

 private:
  Count next() {
    if (rest_.empty()) fail(ErrorClass::intern, "the description of a datatype is cut short");
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  Layout::Block read_part(Count displacement) {
    const Count part = next();
    if (part < 0) return {displacement, checked_difference(0, part), byte_.get()};
    if (part >= std::ssize(shapes_)) fail(ErrorClass::intern, "the description of a datatype lacks a part");
    return {displacement, 1, shapes_[part].get()};
  }

  LayoutPtr read_repeats(Count count) {
    const Count stride = next();
    const Layout::Block unit = read_part(0);
    return Layout::strided(count, unit.length, stride, *unit.layout);
  }

  LayoutPtr read_list(Count pieces) {
    std::vector<Layout::Block> blocks;
    blocks.reserve(std::min<std::size_t>(pieces, rest_.size()));
    for (Count i = 0; i < pieces; ++i) blocks.push_back(read_part(next()));
    return Layout::blocks(blocks);
  }

  std::span<const Count> rest_;
  const LayoutPtr byte_ = Layout::of(Element::byte);
  std::vector<LayoutPtr> shapes_;
};

}  // namespace

std::vector<Count> describe_layout(const Layout& layout) { return LayoutWriter().describe(layout); }

LayoutPtr layout_from(std::span<const Count> description) { return LayoutReader(description).read(); }

}  // namespace plait
