// The calls that make one datatype from others.
#include <algorithm>

#include "api/datatype_object.hpp"
#include "api/entry.hpp"
#include "datatype/arithmetic.hpp"
#include "datatype/array_layouts.hpp"

namespace plait::api {
namespace {

// An array argument whose items are ints in one form of a call, and 64 bits wide in another.
class Numbers {
 public:
  template <class Number>
  Numbers(const Number* items) : items_(items), is_wide_(sizeof(Number) == sizeof(Count)) {}

  std::vector<Count> read(Count length, const char* argument) const {
    const auto widened = [](auto items) { return std::vector<Count>(items.begin(), items.end()); };
    return is_wide_ ? widened(array_of(static_cast<const Count*>(items_), length, argument))
                    : widened(array_of(static_cast<const int*>(items_), length, argument));
  }

 private:
  const void* items_;
  bool is_wide_;
};

// What a stride or a displacement counts.
enum class Measure : std::uint8_t { extents, bytes };

struct ConstructorCall {
  const char* function;
  int combiner;
  bool has_large_counts;
};

// Notes a constructor's arguments as they are read, which is the order in which MPI_Type_get_contents lists
// them.
class Recorder {
 public:
  explicit Recorder(const ConstructorCall& call) : has_large_counts_(call.has_large_counts) {
    recipe.combiner = call.combiner;
  }

  Count integer(int value) { return recipe.integers.emplace_back(value); }
  Count number(Count value, Measure measure = Measure::extents) {
    return list_for(measure).emplace_back(value);
  }

  std::vector<Count> integers(const int* items, Count length, const char* argument) {
    return noted(Numbers(items).read(length, argument), recipe.integers);
  }
  std::vector<Count> numbers(Numbers items, Count length, const char* argument,
                             Measure measure = Measure::extents) {
    return noted(items.read(length, argument), list_for(measure));
  }

  const Layout& datatype(MPI_Datatype handle, const char* argument = "oldtype") {
    return *recipe.datatypes.emplace_back(object<Datatype>(handle, argument))->layout;
  }

  Recipe recipe;

 private:
  static std::vector<Count> noted(std::vector<Count> values, std::vector<Count>& list) {
    list.insert(list.end(), values.begin(), values.end());
    return values;
  }

  std::vector<Count>& list_for(Measure measure) {
    if (has_large_counts_) return recipe.large_counts;
    return measure == Measure::bytes ? recipe.addresses : recipe.integers;
  }

  bool has_large_counts_;
};

template <class Build>
int construct(const ConstructorCall& call, MPI_Datatype* newtype, Build build) {
  return local_call(call.function, [&] {
    Recorder arguments(call);
    LayoutPtr layout = build(arguments);
    auto recipe = std::make_shared<const Recipe>(std::move(arguments.recipe));
    MPI_Datatype& handle = required(newtype, "newtype");
    handle = hand_out(*make_object<Datatype>(std::move(layout), std::move(recipe)));
  });
}

Count in_bytes(Count value, Measure measure, const Layout& item) {
  return measure == Measure::bytes ? value : checked_product(value, item.extent());
}

int make_contiguous(ConstructorCall call, Count count, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    return Layout::contiguous(arguments.number(checked_count(count)), arguments.datatype(oldtype));
  });
}

int make_vector(ConstructorCall call, Count count, Count length, Count stride, Measure measure,
                MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.number(checked_count(count));
    arguments.number(non_negative(length, "blocklength"));
    arguments.number(stride, measure);
    const Layout& item = arguments.datatype(oldtype);
    return Layout::strided(count, length, in_bytes(stride, measure, item), item);
  });
}

// The indexed and struct constructors give one length or many, and one datatype or many.
struct BlockList {
  Count count;
  std::optional<Count> length;
  Numbers lengths = static_cast<const int*>(nullptr);
  Numbers displacements;
  Measure measure;
  std::optional<MPI_Datatype> type;
  const MPI_Datatype* types = nullptr;
};

int make_blocks(ConstructorCall call, const BlockList& list, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    const Count count = arguments.number(checked_count(list.count));
    const std::vector<Count> lengths =
        list.length ? std::vector(count, arguments.number(non_negative(*list.length, "blocklength")))
                    : arguments.numbers(list.lengths, count, "array_of_blocklengths");
    const std::vector<Count> displacements =
        arguments.numbers(list.displacements, count, "array_of_displacements", list.measure);
    const Layout* common = list.type ? &arguments.datatype(*list.type) : nullptr;
    const auto types = array_of(list.types, common ? 0 : count, "array_of_types");

    std::vector<Layout::Block> blocks(count);
    for (Count i = 0; i < count; ++i) {
      const Layout& item = common ? *common : arguments.datatype(types[i], "an entry of array_of_types");
      blocks[i] = {in_bytes(displacements[i], list.measure, item),
                   non_negative(lengths[i], "an entry of array_of_blocklengths"), &item};
    }
    return Layout::blocks(blocks);
  });
}

int make_indexed(ConstructorCall call, Count count, Numbers lengths, Numbers displacements, Measure measure,
                 MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return make_blocks(call,
                     {.count = count,
                      .lengths = lengths,
                      .displacements = displacements,
                      .measure = measure,
                      .type = oldtype},
                     newtype);
}

int make_indexed_block(ConstructorCall call, Count count, Count length, Numbers displacements,
                       Measure measure, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return make_blocks(
      call,
      {.count = count, .length = length, .displacements = displacements, .measure = measure, .type = oldtype},
      newtype);
}

int make_struct(ConstructorCall call, Count count, Numbers lengths, Numbers displacements,
                const MPI_Datatype* types, MPI_Datatype* newtype) {
  return make_blocks(call,
                     {.count = count,
                      .lengths = lengths,
                      .displacements = displacements,
                      .measure = Measure::bytes,
                      .types = types},
                     newtype);
}

int make_resized(ConstructorCall call, MPI_Datatype oldtype, Count lower, Count extent,
                 MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.number(lower, Measure::bytes);
    arguments.number(extent, Measure::bytes);
    return Layout::resized(arguments.datatype(oldtype), lower, extent);
  });
}

Count positive(Count value, const char* argument) {
  if (value < 1) fail(ErrorClass::arg, "{} is {}, but it must be at least 1", argument, value);
  return value;
}

LayoutPtr ordered_array(std::vector<Selection> dimensions, Count order, const Layout& item) {
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
    fail(ErrorClass::arg, "order is {}, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
  if (order == MPI_ORDER_C) std::reverse(dimensions.begin(), dimensions.end());
  return array_layout(dimensions, item);
}

int make_subarray(ConstructorCall call, int ndims, Numbers all_sizes, Numbers all_subsizes,
                  Numbers all_starts, int order, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    positive(arguments.integer(ndims), "ndims");
    const std::vector<Count> sizes = arguments.numbers(all_sizes, ndims, "array_of_sizes");
    const std::vector<Count> subsizes = arguments.numbers(all_subsizes, ndims, "array_of_subsizes");
    const std::vector<Count> starts = arguments.numbers(all_starts, ndims, "array_of_starts");
    std::vector<Selection> dimensions;
    for (int i = 0; i < ndims; ++i) {
      if (starts[i] < 0 || subsizes[i] < 0 || sizes[i] < subsizes[i] || starts[i] > sizes[i] - subsizes[i])
        fail(ErrorClass::arg, "in dimension {}, {} indices from {} do not lie in an array of size {}", i,
             subsizes[i], starts[i], sizes[i]);
      dimensions.push_back({sizes[i], starts[i], subsizes[i]});
    }
    return ordered_array(std::move(dimensions), arguments.integer(order), arguments.datatype(oldtype));
  });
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

int make_darray(ConstructorCall call, int size, int rank, int ndims, Numbers gsizes, const int* distribs,
                const int* dargs, const int* psizes, int order, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    positive(arguments.integer(size), "size");
    if (arguments.integer(rank) < 0 || rank >= size)
      fail(ErrorClass::rank, "rank is {}, but the grid has {} processes", rank, size);
    positive(arguments.integer(ndims), "ndims");
    const std::vector<Count> sizes = arguments.numbers(gsizes, ndims, "array_of_gsizes");
    const std::vector<Count> distributions = arguments.integers(distribs, ndims, "array_of_distribs");
    const std::vector<Count> blocks = arguments.integers(dargs, ndims, "array_of_dargs");
    const std::vector<Count> grid = arguments.integers(psizes, ndims, "array_of_psizes");

    std::vector<Selection> dimensions(ndims);
    Count processes = 1;  // the grid is in row-major order, whatever the array's
    for (int i = ndims - 1; i >= 0; --i) {
      positive(sizes[i], "an entry of array_of_gsizes");
      positive(grid[i], "an entry of array_of_psizes");
      const Count block = distribution_block(sizes[i], distributions[i], blocks[i], grid[i]);
      dimensions[i] = dealt_out(sizes[i], block, rank / processes % grid[i], grid[i]);
      processes = checked_product(processes, grid[i]);
    }
    if (processes != size) fail(ErrorClass::arg, "size is {}, but array_of_psizes makes {}", size, processes);
    return ordered_array(std::move(dimensions), arguments.integer(order), arguments.datatype(oldtype));
  });
}

}  // namespace

PLAIT_API(Type_contiguous) {
  return make_contiguous({function, MPI_COMBINER_CONTIGUOUS, is_large}, count, oldtype, newtype);
}

PLAIT_API(Type_vector) {
  return make_vector({function, MPI_COMBINER_VECTOR, is_large}, count, blocklength, stride, Measure::extents,
                     oldtype, newtype);
}

PLAIT_API(Type_create_hvector) {
  return make_vector({function, MPI_COMBINER_HVECTOR, is_large}, count, blocklength, stride, Measure::bytes,
                     oldtype, newtype);
}

PLAIT_API(Type_indexed) {
  return make_indexed({function, MPI_COMBINER_INDEXED, is_large}, count, array_of_blocklengths,
                      array_of_displacements, Measure::extents, oldtype, newtype);
}

PLAIT_API(Type_create_hindexed) {
  return make_indexed({function, MPI_COMBINER_HINDEXED, is_large}, count, array_of_blocklengths,
                      array_of_displacements, Measure::bytes, oldtype, newtype);
}

PLAIT_API(Type_create_indexed_block) {
  return make_indexed_block({function, MPI_COMBINER_INDEXED_BLOCK, is_large}, count, blocklength,
                            array_of_displacements, Measure::extents, oldtype, newtype);
}

PLAIT_API(Type_create_hindexed_block) {
  return make_indexed_block({function, MPI_COMBINER_HINDEXED_BLOCK, is_large}, count, blocklength,
                            array_of_displacements, Measure::bytes, oldtype, newtype);
}

PLAIT_API(Type_create_struct) {
  return make_struct({function, MPI_COMBINER_STRUCT, is_large}, count, array_of_blocklengths,
                     array_of_displacements, array_of_types, newtype);
}

PLAIT_API(Type_create_resized) {
  return make_resized({function, MPI_COMBINER_RESIZED, is_large}, oldtype, lb, extent, newtype);
}

PLAIT_API(Type_create_subarray) {
  return make_subarray({function, MPI_COMBINER_SUBARRAY, is_large}, ndims, array_of_sizes, array_of_subsizes,
                       array_of_starts, order, oldtype, newtype);
}

PLAIT_API(Type_create_darray) {
  return make_darray({function, MPI_COMBINER_DARRAY, is_large}, size, rank, ndims, array_of_gsizes,
                     array_of_distribs, array_of_dargs, array_of_psizes, order, oldtype, newtype);
}

// The names of MPI-1.

PLAIT_API(Type_hvector) {
  return make_vector({function, MPI_COMBINER_HVECTOR}, count, blocklength, stride, Measure::bytes, oldtype,
                     newtype);
}

PLAIT_API(Type_hindexed) {
  return make_indexed({function, MPI_COMBINER_HINDEXED}, count, array_of_blocklengths, array_of_displacements,
                      Measure::bytes, oldtype, newtype);
}

PLAIT_API(Type_struct) {
  return make_struct({function, MPI_COMBINER_STRUCT}, count, array_of_blocklengths, array_of_displacements,
                     array_of_types, newtype);
}

}  // namespace plait::api
