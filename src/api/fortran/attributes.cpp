#include "api/fortran/attributes.hpp"

#include <algorithm>
#include <array>
#include <forward_list>
#include <mutex>
#include <unordered_set>

#include "api/fortran/callbacks.hpp"
#include "api/fortran/handles.hpp"
#include "api/fortran/symbols.hpp"
#include "common_blocks.hpp"

namespace plait::fortran {
namespace {

// Every distinct value that Fortran has set, at an address that C may keep.
class AttributeValues {
 public:
  void* address_of(MPI_Aint value) {
    const std::scoped_lock lock(mutex_);
    void* address = const_cast<MPI_Aint*>(&*values_.insert(value).first);
    addresses_.insert(address);
    return address;
  }

  bool holds(void* address) {
    const std::scoped_lock lock(mutex_);
    return addresses_.contains(address);
  }

 private:
  std::mutex mutex_;
  std::unordered_set<MPI_Aint> values_;
  std::unordered_set<void*> addresses_;
};

// Never destroyed, since a program may finalize from an exit handler. Not allocated either, since a
// destructor may be the first to ask for it.
AttributeValues& attribute_values() {
  alignas(AttributeValues) static std::byte room[sizeof(AttributeValues)];
  static auto* values = new (room) AttributeValues;
  return *values;
}

constexpr auto keys_of_ints = std::to_array<int>({
#ifdef MPIX_FT
    MPIX_FT,
#endif
    MPI_TAG_UB, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL, MPI_APPNUM, MPI_UNIVERSE_SIZE, MPI_LASTUSEDCODE,
    MPI_WIN_MODEL, MPI_WIN_DISP_UNIT, MPI_WIN_CREATE_FLAVOR});

// The Fortran procedures of one key. `Integer` is MPI_Fint for the calls of MPI-1.
template <class Kind, class Integer>
struct Key {
  using Handle = typename Kind::Handle;
  using Copy = void(MPI_Fint* object, MPI_Fint* keyval, Integer* state, Integer* in, Integer* out,
                    MPI_Fint* flag, MPI_Fint* ierror);
  using Delete = void(MPI_Fint* object, MPI_Fint* keyval, Integer* value, Integer* state, MPI_Fint* ierror);

  // Attributes outlive the freeing of their key, and nothing says when the last has gone, so keys are kept.
  static Key* keep(Copy* copy, Delete* remove, Integer state) {
    static std::mutex mutex;
    static auto* keys = new std::forward_list<Key>;
    const std::scoped_lock lock(mutex);
    return &keys->emplace_front(Key{copy, remove, state});
  }

  static int copy_attribute(Handle object, int keyval, void* self, void* in, void* out, int* flag) {
    Key& key = *static_cast<Key*>(self);
    MPI_Fint handle = Kind::to_fortran(object), ierror = MPI_SUCCESS;
    Integer value = attribute_for_fortran(in, keyval), copied = 0;
    key.copy(&handle, &keyval, &key.state, &value, &copied, flag, &ierror);
    if (*flag) *static_cast<void**>(out) = copied == value ? in : attribute_for_c(copied);
    return ierror;
  }

  static int delete_attribute(Handle object, int keyval, void* attribute, void* self) {
    Key& key = *static_cast<Key*>(self);
    MPI_Fint handle = Kind::to_fortran(object), ierror = MPI_SUCCESS;
    Integer value = attribute_for_fortran(attribute, keyval);
    key.remove(&handle, &keyval, &value, &key.state, &ierror);
    return ierror;
  }

  Copy* copy;
  Delete* remove;
  Integer state;
};

template <class Kind, class Integer, class Create>
int create_key(Create create, Procedure* copy, Procedure* remove, MPI_Fint* keyval, const Integer* state) {
  using Own = Key<Kind, Integer>;
  return create(Own::copy_attribute, Own::delete_attribute, keyval,
                Own::keep(reinterpret_cast<typename Own::Copy*>(copy),
                          reinterpret_cast<typename Own::Delete*>(remove), *state));
}

}  // namespace

int as_keyval(const MPI_Fint* keyval) {
  for (const int key : keys_of_ints)
    if (*keyval == key + predefined_key_offset) return key;
  for (const int key : {MPI_WIN_BASE, MPI_WIN_SIZE})
    if (*keyval == key + predefined_key_offset) return key;
  return *keyval;
}

void* attribute_for_c(MPI_Aint value) { return attribute_values().address_of(value); }

MPI_Aint attribute_for_fortran(void* attribute, int keyval) {
  if (std::count(keys_of_ints.begin(), keys_of_ints.end(), keyval)) return *static_cast<int*>(attribute);
  if (keyval == MPI_WIN_SIZE || attribute_values().holds(attribute))
    return *static_cast<MPI_Aint*>(attribute);
  return reinterpret_cast<MPI_Aint>(attribute);
}

PLAIT_FORTRAN(Comm_create_keyval) {
  return create_key<kind::comm>(c_function, comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval, extra_state);
}

PLAIT_FORTRAN(Type_create_keyval) {
  return create_key<kind::datatype>(c_function, type_copy_attr_fn, type_delete_attr_fn, type_keyval,
                                    extra_state);
}

PLAIT_FORTRAN(Win_create_keyval) {
  return create_key<kind::win>(c_function, win_copy_attr_fn, win_delete_attr_fn, win_keyval, extra_state);
}

PLAIT_FORTRAN(Keyval_create) {
  return create_key<kind::comm>(c_function, copy_fn, delete_fn, keyval, extra_state);
}

// The predefined procedures.

PLAIT_FORTRAN(Null_copy_fn) {
  *flag = 0;
  return MPI_SUCCESS;
}

PLAIT_FORTRAN(Null_delete_fn) { return MPI_SUCCESS; }

PLAIT_FORTRAN(Dup_fn) {
  *attribute_val_out = *attribute_val_in;
  *flag = 1;
  return MPI_SUCCESS;
}

PLAIT_FORTRAN(Comm_dup_fn) {
  *attribute_val_out = *attribute_val_in;
  *flag = 1;
  return MPI_SUCCESS;
}

}  // namespace plait::fortran
