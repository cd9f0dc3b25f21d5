// The calls that make one datatype from others.
#include "api/datatype_object.hpp"
#include "api/entry.hpp"

namespace plait::api {
namespace {

// An array argument whose items are ints in one form of a call, and 64 bits wide in another.
class Numbers {
 public:
  template <class Number>
  Numbers(const Number* items) : items_(items), is_wide_(sizeof(Number) == sizeof(Count)) {}

  void append_to(std::vector<Count>& list, Count length, const char* argument) const {
    const auto append = [&list](auto items) { list.insert(list.end(), items.begin(), items.end()); };
    is_wide_ ? append(array_of(static_cast<const Count*>(items_), length, argument))
             : append(array_of(static_cast<const int*>(items_), length, argument));
  }

 private:
  const void* items_;
  bool is_wide_;
};

struct ConstructorCall {
  const char* function;
  int combiner;
  bool has_large_counts;
};

// Notes a constructor's arguments in the order in which MPI_Type_get_contents lists
// them.
class Recorder {
 public:
  explicit Recorder(const ConstructorCall& call) : has_large_counts_(call.has_large_counts) {
    recipe.combiner = call.combiner;
  }

  void integer(int value) { recipe.integers.push_back(value); }
  void number(Count value, Measure measure = Measure::extents) { list_for(measure).push_back(value); }

  void integers(const int* items, Count length, const char* argument) {
    Numbers(items).append_to(recipe.integers, length, argument);
  }
  void numbers(Numbers items, Count length, const char* argument, Measure measure = Measure::extents) {
    items.append_to(list_for(measure), length, argument);
  }

  void datatype(MPI_Datatype handle, const char* argument = "oldtype") {
    recipe.datatypes.emplace_back(object<Datatype>(handle, argument));
  }

  Recipe recipe;

 private:
  std::vector<Count>& list_for(Measure measure) {
    if (has_large_counts_) return recipe.large_counts;
    return measure == Measure::bytes ? recipe.addresses : recipe.integers;
  }

  bool has_large_counts_;
};

template <class Record>
int construct(const ConstructorCall& call, MPI_Datatype* newtype, Record record) {
  return local_call(call.function, [&] {
    Recorder arguments(call);
    record(arguments);
    auto recipe = std::make_shared<const Recipe>(std::move(arguments.recipe));
    LayoutPtr layout = layout_by(*recipe, [](const Datatype& item) -> const Layout& { return *item.layout; });
    MPI_Datatype& handle = required(newtype, "newtype");
    handle = hand_out(*make_object<Datatype>(std::move(layout), std::move(recipe)));
  });
}

int make_contiguous(ConstructorCall call, Count count, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.number(checked_count(count));
    arguments.datatype(oldtype);
  });
}

int make_vector(ConstructorCall call, Count count, Count length, Count stride, MPI_Datatype oldtype,
                MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.number(checked_count(count));
    arguments.number(non_negative(length, "blocklength"));
    arguments.number(stride, measure_of(call.combiner));
    arguments.datatype(oldtype);
  });
}

// The indexed and struct constructors give one length or many, and one datatype or many.
struct BlockList {
  Count count;
  std::optional<Count> length;
  Numbers lengths = static_cast<const int*>(nullptr);
  Numbers displacements;
  std::optional<MPI_Datatype> type;
  const MPI_Datatype* types = nullptr;
};

int make_blocks(ConstructorCall call, const BlockList& list, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    const Count count = checked_count(list.count);
    arguments.number(count);
    if (list.length) {
      arguments.number(non_negative(*list.length, "blocklength"));
    } else {
      arguments.numbers(list.lengths, count, "array_of_blocklengths");
    }
    arguments.numbers(list.displacements, count, "array_of_displacements", measure_of(call.combiner));
    if (list.type) return arguments.datatype(*list.type);
    for (MPI_Datatype type : array_of(list.types, count, "array_of_types"))
      arguments.datatype(type, "an entry of array_of_types");
  });
}

int make_indexed(ConstructorCall call, Count count, Numbers lengths, Numbers displacements,
                 MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return make_blocks(
      call, {.count = count, .lengths = lengths, .displacements = displacements, .type = oldtype}, newtype);
}

int make_indexed_block(ConstructorCall call, Count count, Count length, Numbers displacements,
                       MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return make_blocks(
      call, {.count = count, .length = length, .displacements = displacements, .type = oldtype}, newtype);
}

int make_struct(ConstructorCall call, Count count, Numbers lengths, Numbers displacements,
                const MPI_Datatype* types, MPI_Datatype* newtype) {
  return make_blocks(
      call, {.count = count, .lengths = lengths, .displacements = displacements, .types = types}, newtype);
}

int make_resized(ConstructorCall call, MPI_Datatype oldtype, Count lower, Count extent,
                 MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.number(lower, Measure::bytes);
    arguments.number(extent, Measure::bytes);
    arguments.datatype(oldtype);
  });
}

int make_subarray(ConstructorCall call, int ndims, Numbers sizes, Numbers subsizes, Numbers starts, int order,
                  MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.integer(positive(ndims, "ndims"));
    arguments.numbers(sizes, ndims, "array_of_sizes");
    arguments.numbers(subsizes, ndims, "array_of_subsizes");
    arguments.numbers(starts, ndims, "array_of_starts");
    arguments.integer(order);
    arguments.datatype(oldtype);
  });
}

int make_darray(ConstructorCall call, int size, int rank, int ndims, Numbers gsizes, const int* distribs,
                const int* dargs, const int* psizes, int order, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return construct(call, newtype, [&](Recorder& arguments) {
    arguments.integer(positive(size, "size"));
    if (rank < 0 || rank >= size)
      fail(ErrorClass::rank, "rank is {}, but the grid has {} processes", rank, size);
    arguments.integer(rank);
    arguments.integer(positive(ndims, "ndims"));
    arguments.numbers(gsizes, ndims, "array_of_gsizes");
    arguments.integers(distribs, ndims, "array_of_distribs");
    arguments.integers(dargs, ndims, "array_of_dargs");
    arguments.integers(psizes, ndims, "array_of_psizes");
    arguments.integer(order);
    arguments.datatype(oldtype);
  });
}

}  // namespace

PLAIT_API(Type_contiguous) {
  return make_contiguous({function, MPI_COMBINER_CONTIGUOUS, is_large}, count, oldtype, newtype);
}

PLAIT_API(Type_vector) {
  return make_vector({function, MPI_COMBINER_VECTOR, is_large}, count, blocklength, stride, oldtype, newtype);
}

PLAIT_API(Type_create_hvector) {
  return make_vector({function, MPI_COMBINER_HVECTOR, is_large}, count, blocklength, stride, oldtype,
                     newtype);
}

PLAIT_API(Type_indexed) {
  return make_indexed({function, MPI_COMBINER_INDEXED, is_large}, count, array_of_blocklengths,
                      array_of_displacements, oldtype, newtype);
}

PLAIT_API(Type_create_hindexed) {
  return make_indexed({function, MPI_COMBINER_HINDEXED, is_large}, count, array_of_blocklengths,
                      array_of_displacements, oldtype, newtype);
}

PLAIT_API(Type_create_indexed_block) {
  return make_indexed_block({function, MPI_COMBINER_INDEXED_BLOCK, is_large}, count, blocklength,
                            array_of_displacements, oldtype, newtype);
}

PLAIT_API(Type_create_hindexed_block) {
  return make_indexed_block({function, MPI_COMBINER_HINDEXED_BLOCK, is_large}, count, blocklength,
                            array_of_displacements, oldtype, newtype);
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
  return make_vector({function, MPI_COMBINER_HVECTOR}, count, blocklength, stride, oldtype, newtype);
}

PLAIT_API(Type_hindexed) {
  return make_indexed({function, MPI_COMBINER_HINDEXED}, count, array_of_blocklengths, array_of_displacements,
                      oldtype, newtype);
}

PLAIT_API(Type_struct) {
  return make_struct({function, MPI_COMBINER_STRUCT}, count, array_of_blocklengths, array_of_displacements,
                     array_of_types, newtype);
}

}  // namespace plait::api
