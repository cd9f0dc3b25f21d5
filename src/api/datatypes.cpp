// The life of a datatype, and what can be asked about one.
#include <algorithm>
#include <limits>

#include "api/datatype_object.hpp"
#include "api/entry.hpp"
#include "api/objects/attributes.hpp"

namespace plait::api {
namespace {

// Committed or not.
const Layout& any_layout_of(MPI_Datatype datatype) { return *object<Datatype>(datatype, "datatype").layout; }

template <class Number>
void set_or_undefined(Number* out, const char* argument, std::optional<Count> value) {
  const bool fits = value && *value <= std::numeric_limits<Number>::max();
  required(out, argument) = fits ? static_cast<Number>(*value) : Number{MPI_UNDEFINED};
}

template <class Number>
int get_type_size(const char* function, MPI_Datatype datatype, Number* size) {
  return local_call(function, [&] { set_or_undefined(size, "size", any_layout_of(datatype).size()); });
}

template <class Number>
int get_extent(const char* function, MPI_Datatype datatype, Number* lb, Number* extent) {
  return local_call(function, [&] {
    const Layout& layout = any_layout_of(datatype);
    required(lb, "lb") = layout.lower_bound();
    required(extent, "extent") = layout.extent();
  });
}

template <class Number>
int get_true_extent(const char* function, MPI_Datatype datatype, Number* lb, Number* extent) {
  return local_call(function, [&] {
    const Layout& layout = any_layout_of(datatype);
    required(lb, "true_lb") = layout.true_lower_bound();
    required(extent, "true_extent") = layout.true_extent();
  });
}

template <class Status>
Status& given_status(Status* status) {
  if (status == MPI_STATUS_IGNORE)
    fail(ErrorClass::arg, "status is MPI_STATUS_IGNORE, where a status is needed");
  return required(status, "status");
}

Count bytes_in(const MPI_Status* status) {
  return static_cast<Count>(abi::contents_of(given_status(status)).bytes);
}

template <class Number>
int get_count(const char* function, const MPI_Status* status, MPI_Datatype datatype, Number* count) {
  return local_call(function, [&] {
    const Count bytes = bytes_in(status), size = any_layout_of(datatype).size();
    std::optional<Count> items;
    if (size == 0 ? bytes == 0 : bytes % size == 0) items = size == 0 ? 0 : bytes / size;
    set_or_undefined(count, "count", items);
  });
}

template <class Number>
int get_elements(const char* function, const MPI_Status* status, MPI_Datatype datatype, Number* count) {
  return local_call(function, [&] {
    set_or_undefined(count, "count", any_layout_of(datatype).elements_in(bytes_in(status)));
  });
}

int set_elements(const char* function, MPI_Status* status, MPI_Datatype datatype, Count count) {
  return local_call(function, [&] {
    abi::StatusContents contents = abi::contents_of(given_status(status));
    contents.bytes = any_layout_of(datatype).bytes_of(checked_count(count));
    abi::set_contents(*status, contents);
  });
}

const Recipe& recipe_of(MPI_Datatype datatype, bool takes_large_counts) {
  const Recipe& recipe = *object<Datatype>(datatype, "datatype").recipe;
  if (!takes_large_counts && !recipe.large_counts.empty())
    fail(ErrorClass::type, "datatype was made with large counts; call the function whose name ends in _c");
  return recipe;
}

template <class Number>
void describe_recipe(const Recipe& recipe, Number* integers, Number* addresses, Number* datatypes,
                     int* combiner) {
  required(integers, "num_integers") = std::ssize(recipe.integers);
  required(addresses, "num_addresses") = std::ssize(recipe.addresses);
  required(datatypes, "num_datatypes") = std::ssize(recipe.datatypes);
  required(combiner, "combiner") = recipe.combiner;
}

template <class Item>
std::span<Item> room_for(std::size_t needed, Item* items, Count room, const char* argument) {
  if (room < static_cast<Count>(needed))
    fail(ErrorClass::arg, "{} has room for {} entries, but needs {}", argument, room, needed);
  return array_of(items, needed, argument);
}

template <class Number>
void give_numbers(const std::vector<Count>& values, Number* out, Count room, const char* argument) {
  std::copy(values.begin(), values.end(), room_for(values.size(), out, room, argument).begin());
}

// The derived ones are new objects, so freeing them leaves the attributes of the originals alone.
void give_datatypes(const Recipe& recipe, MPI_Datatype* out, Count room) {
  if (recipe.combiner == MPI_COMBINER_NAMED)
    fail(ErrorClass::type, "datatype is predefined, so it has no contents");
  const auto handles = room_for(recipe.datatypes.size(), out, room, "array_of_datatypes");
  for (std::size_t i = 0; i < handles.size(); ++i) handles[i] = hand_out_copy(*recipe.datatypes[i]);
}

int get_address(const char* function, const void* location, MPI_Aint* address) {
  return anytime_call(function, [&] { required(address, "address") = reinterpret_cast<MPI_Aint>(location); });
}

}  // namespace

Ref<Datatype> alike(const Datatype& original, std::shared_ptr<const Recipe> recipe) {
  Ref<Datatype> copy = make_object<Datatype>(original.layout, std::move(recipe));
  copy->is_committed = original.is_committed;
  return copy;
}

MPI_Datatype hand_out_copy(const Datatype& original) {
  return original.is_permanent ? handle_of(original) : hand_out(*alike(original, original.recipe));
}

void refuse_uncommitted(const char* argument) {
  fail(ErrorClass::type, "{} is not committed; call MPI_Type_commit on it first", argument);
}

void refuse_null_buffer(const char* count_name, Count count) {
  fail(ErrorClass::buffer, "the buffer is a null pointer, but {} is {}", count_name, count);
}

PLAIT_API(Type_commit) {
  return local_call(function, [&] {
    Datatype& type = object<Datatype>(required(datatype, "datatype"), "datatype");
    if (!type.is_committed) type.is_committed = true;  // other threads may be reading one that is
  });
}

PLAIT_API(Type_dup) {
  return local_call(function, [&] {
    Datatype& original = object<Datatype>(oldtype, "oldtype");
    MPI_Datatype& handle = required(newtype, "newtype");
    const Recipe recipe{.combiner = MPI_COMBINER_DUP, .datatypes = {Ref(original)}};
    const Ref<Datatype> copy = alike(original, std::make_shared<const Recipe>(recipe));
    handle = MPI_DATATYPE_NULL;  // if a callback fails
    copy_attributes(original, original.attributes, *copy, copy->attributes);
    handle = hand_out(*copy);
  });
}

PLAIT_API(Type_free) {
  return local_call(function, [&] {
    Datatype& type = object<Datatype>(required(datatype, "datatype"), "datatype");
    if (type.is_permanent) fail(ErrorClass::type, "datatype is predefined, so it cannot be freed");
    clear_attributes(type, type.attributes);
    free_handle<Datatype>(*datatype, "datatype");
  });
}

PLAIT_API(Type_set_name) {
  return local_call(function, [&] {
    const std::string_view name = text_of(type_name, "type_name").substr(0, MPI_MAX_OBJECT_NAME - 1);
    object<Datatype>(datatype, "datatype").name = name.substr(0, name.find_last_not_of(' ') + 1);
  });
}

PLAIT_API(Type_get_name) {
  return local_call(function, [&] {
    std::string_view name = "MPI_DATATYPE_NULL";
    if (datatype != MPI_DATATYPE_NULL) name = object<Datatype>(datatype, "datatype").name;
    required(resultlen, "resultlen") =
        copy_text(name, &required(type_name, "type_name"), MPI_MAX_OBJECT_NAME);
  });
}

PLAIT_API(Type_size) { return get_type_size(function, datatype, size); }
PLAIT_API(Type_size_x) { return get_type_size(function, datatype, size); }

PLAIT_API(Type_get_extent) { return get_extent(function, datatype, lb, extent); }
PLAIT_API(Type_get_extent_x) { return get_extent(function, datatype, lb, extent); }
PLAIT_API(Type_get_true_extent) { return get_true_extent(function, datatype, true_lb, true_extent); }
PLAIT_API(Type_get_true_extent_x) { return get_true_extent(function, datatype, true_lb, true_extent); }

PLAIT_API(Get_count) { return get_count(function, status, datatype, count); }

PLAIT_API(Get_elements) { return get_elements(function, status, datatype, count); }
PLAIT_API(Get_elements_x) { return get_elements(function, status, datatype, count); }

PLAIT_API(Status_set_elements) { return set_elements(function, status, datatype, count); }
PLAIT_API(Status_set_elements_x) { return set_elements(function, status, datatype, count); }

PLAIT_API(Type_get_envelope) {
  return local_call(function, [&] {
    describe_recipe(recipe_of(datatype, false), num_integers, num_addresses, num_datatypes, combiner);
  });
}

PLAIT_API(Type_get_envelope_c) {
  return local_call(function, [&] {
    const Recipe& recipe = recipe_of(datatype, true);
    describe_recipe(recipe, num_integers, num_addresses, num_datatypes, combiner);
    required(num_large_counts, "num_large_counts") = std::ssize(recipe.large_counts);
  });
}

PLAIT_API(Type_get_contents) {
  return local_call(function, [&] {
    const Recipe& recipe = recipe_of(datatype, false);
    give_numbers(recipe.integers, array_of_integers, max_integers, "array_of_integers");
    give_numbers(recipe.addresses, array_of_addresses, max_addresses, "array_of_addresses");
    give_datatypes(recipe, array_of_datatypes, max_datatypes);
  });
}

PLAIT_API(Type_get_contents_c) {
  return local_call(function, [&] {
    const Recipe& recipe = recipe_of(datatype, true);
    give_numbers(recipe.integers, array_of_integers, max_integers, "array_of_integers");
    give_numbers(recipe.addresses, array_of_addresses, max_addresses, "array_of_addresses");
    give_numbers(recipe.large_counts, array_of_large_counts, max_large_counts, "array_of_large_counts");
    give_datatypes(recipe, array_of_datatypes, max_datatypes);
  });
}

PLAIT_API(Get_address) { return get_address(function, location, address); }

PLAIT_API(Aint_add) { return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(base) + disp); }

PLAIT_API(Aint_diff) { return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(addr1) - addr2); }

// The names of MPI-1.

PLAIT_API(Address) { return get_address(function, location, address); }

PLAIT_API(Type_extent) {
  return local_call(function, [&] { required(extent, "extent") = any_layout_of(datatype).extent(); });
}

PLAIT_API(Type_lb) {
  return local_call(function,
                    [&] { required(displacement, "displacement") = any_layout_of(datatype).lower_bound(); });
}

PLAIT_API(Type_ub) {
  return local_call(function, [&] {
    const Layout& layout = any_layout_of(datatype);
    required(displacement, "displacement") = layout.lower_bound() + layout.extent();
  });
}

}  // namespace plait::api
