// From a constructor's arguments to a layout.
#include <algorithm>

#include "api/datatype_object.hpp"
#include "datatype/arithmetic.hpp"
#include "datatype/array_layouts.hpp"

namespace plait::api {
namespace {

using ItemLayout = std::function<const Layout&(const Datatype&)>;

// Takes a recipe's arguments in the order of its constructor's.
class RecipeReader {
 public:
  RecipeReader(const Recipe& recipe, const ItemLayout& item_layout)
      : recipe_(recipe),
        item_layout_(item_layout),
        integers_(recipe.integers),
        addresses_(recipe.addresses),
        large_counts_(recipe.large_counts) {}

  std::span<const Count> integers(Count length) { return take(integers_, length); }
  std::span<const Count> numbers(Count length, Measure measure = Measure::extents) {
    if (!recipe_.large_counts.empty()) return take(large_counts_, length);
    return take(measure == Measure::bytes ? addresses_ : integers_, length);
  }
  Count integer() { return integers(1).front(); }
  Count number(Measure measure = Measure::extents) { return numbers(1, measure).front(); }
  const Layout& item(std::size_t index = 0) const { return item_layout_(*recipe_.datatypes[index]); }

 private:
  static std::span<const Count> take(std::span<const Count>& list, Count length) {
    return std::exchange(list, list.subspan(length)).first(length);
  }

  const Recipe& recipe_;
  const ItemLayout& item_layout_;
  std::span<const Count> integers_;
  std::span<const Count> addresses_;
  std::span<const Count> large_counts_;
};

Count in_bytes(Count value, Measure measure, const Layout& item) {
  return measure == Measure::bytes ? value : checked_product(value, item.extent());
}

LayoutPtr vector_layout(RecipeReader& arguments, Measure measure) {
  const Count count = arguments.number();
  const Count length = arguments.number();
  const Layout& item = arguments.item();
  return Layout::strided(count, length, in_bytes(arguments.number(measure), measure, item), item);
}

LayoutPtr block_layout(RecipeReader& arguments, int combiner) {
  const bool has_one_length =
      combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
  const Measure measure = measure_of(combiner);
  const Count count = arguments.number();
  const auto lengths = arguments.numbers(has_one_length ? 1 : count);
  const auto displacements = arguments.numbers(count, measure);
  const Layout* common = combiner == MPI_COMBINER_STRUCT ? nullptr : &arguments.item();
  std::vector<Layout::Block> blocks(count);
  for (Count i = 0; i < count; ++i) {
    const Layout& item = common ? *common : arguments.item(i);
    blocks[i] = {in_bytes(displacements[i], measure, item),
                 non_negative(lengths[has_one_length ? 0 : i], "an entry of array_of_blocklengths"), &item};
  }
  return Layout::blocks(blocks);
}

LayoutPtr resized_layout(RecipeReader& arguments) {
  const Count lower = arguments.number(Measure::bytes);
  return Layout::resized(arguments.item(), lower, arguments.number(Measure::bytes));
}

LayoutPtr ordered_array(std::vector<Selection> dimensions, Count order, const Layout& item) {
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
    fail(ErrorClass::arg, "order is {}, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
  if (order == MPI_ORDER_C) std::reverse(dimensions.begin(), dimensions.end());
  return array_layout(dimensions, item);
}

LayoutPtr subarray_layout(RecipeReader& arguments) {
  const Count ndims = arguments.integer();
  const auto sizes = arguments.numbers(ndims);
  const auto subsizes = arguments.numbers(ndims);
  const auto starts = arguments.numbers(ndims);
  std::vector<Selection> dimensions;
  for (Count i = 0; i < ndims; ++i) {
    if (starts[i] < 0 || subsizes[i] < 0 || sizes[i] < subsizes[i] || starts[i] > sizes[i] - subsizes[i])
      fail(ErrorClass::arg, "in dimension {}, {} indices from {} do not lie in an array of size {}", i,
           subsizes[i], starts[i], sizes[i]);
    dimensions.push_back({sizes[i], starts[i], subsizes[i]});
  }
  return ordered_array(std::move(dimensions), arguments.integer(), arguments.item());
}

Count distribution_block(Count size, Count distribution, Count argument, Count processes) {
  const bool is_default = argument == MPI_DISTRIBUTE_DFLT_DARG;
  const Count share = (size - 1) / processes + 1;
  if (distribution == MPI_DISTRIBUTE_NONE) return share;
  if (distribution == MPI_DISTRIBUTE_CYCLIC)
    return is_default ? 1 : positive(argument, "an entry of array_of_dargs");
  if (distribution != MPI_DISTRIBUTE_BLOCK)
    fail(ErrorClass::arg, "array_of_distribs holds {}, which is no MPI_DISTRIBUTE constant", distribution);
  if (!is_default && argument < share)
    fail(ErrorClass::arg, "{} blocks of {} do not cover a dimension of size {}", processes, argument, size);
  return is_default ? share : argument;
}

LayoutPtr darray_layout(RecipeReader& arguments) {
  const Count size = arguments.integer();
  const Count rank = arguments.integer();
  const Count ndims = arguments.integer();
  const auto sizes = arguments.numbers(ndims);
  const auto distributions = arguments.integers(ndims);
  const auto blocks = arguments.integers(ndims);
  const auto grid = arguments.integers(ndims);

  std::vector<Selection> dimensions(ndims);
  Count processes = 1;  // the grid is in row-major order, whatever the array's
  for (Count i = ndims - 1; i >= 0; --i) {
    positive(sizes[i], "an entry of array_of_gsizes");
    positive(grid[i], "an entry of array_of_psizes");
    const Count block = distribution_block(sizes[i], distributions[i], blocks[i], grid[i]);
    dimensions[i] = dealt_out(sizes[i], block, rank / processes % grid[i], grid[i]);
    processes = checked_product(processes, grid[i]);
  }
  if (processes != size) fail(ErrorClass::arg, "size is {}, but array_of_psizes makes {}", size, processes);
  return ordered_array(std::move(dimensions), arguments.integer(), arguments.item());
}

}  // namespace

Measure measure_of(int combiner) {
  const bool counts_extents = combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED ||
                              combiner == MPI_COMBINER_INDEXED_BLOCK;
  return counts_extents ? Measure::extents : Measure::bytes;
}

LayoutPtr layout_by(const Recipe& recipe, const ItemLayout& item_layout) {
  RecipeReader arguments(recipe, item_layout);
  switch (recipe.combiner) {
    case MPI_COMBINER_DUP:
      return retain(arguments.item());
    case MPI_COMBINER_CONTIGUOUS:
      return Layout::contiguous(arguments.number(), arguments.item());
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
      return vector_layout(arguments, measure_of(recipe.combiner));
    case MPI_COMBINER_RESIZED:
      return resized_layout(arguments);
    case MPI_COMBINER_SUBARRAY:
      return subarray_layout(arguments);
    case MPI_COMBINER_DARRAY:
      return darray_layout(arguments);
    default:
      return block_layout(arguments, recipe.combiner);
  }
}

}  // namespace plait::api
