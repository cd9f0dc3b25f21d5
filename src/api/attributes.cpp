// Attributes of communicators, datatypes and windows.
#include <climits>

#include "api/communicators.hpp"
#include "api/datatype_object.hpp"
#include "api/engine_entry.hpp"
#include "api/errors.hpp"
#include "api/objects/attributes.hpp"
#include "api/objects/world.hpp"
#include "api/window_entry.hpp"

namespace plait::api {
namespace {

struct AttributeHolder {
  std::uint32_t id;
  Attributes& attributes;
};

template <Kind kind>
AttributeHolder holder_of(HandleOf<kind> handle) {
  if constexpr (kind == Kind::comm) {
    const Communicator& comm = communicator_of(handle);
    return {comm.id(), comm.core->attributes};
  } else if constexpr (kind == Kind::window) {
    WindowObject& window = window_of(handle);
    return {window.id(), window.attributes};
  } else {
    auto& datatype = object<Datatype>(handle, "datatype");
    return {datatype.id(), datatype.attributes};
  }
}

// With the error handler that belongs to the holder.
template <Kind kind>
int call_on(const char* function, HandleOf<kind> handle, FunctionRef<void> body) {
  if constexpr (kind == Kind::comm) return engine_call({function, handle}, body);
  if constexpr (kind == Kind::window)
    return window_call(function, handle,
                       [&](WindowObject& /*window*/, coll::Waiting& /*waiting*/) { body(); });
  return engine_call({function}, body);
}

// Every communicator has them, since programs ask whichever one they hold.
int* predefined_attribute(int key) {
  static int tag_bound = INT_MAX;
  static int host = MPI_PROC_NULL;
  static int io = MPI_ANY_SOURCE;
  static int is_clock_global = 0;
  static int universe_size = process.world->joining.launcher().universe_size(process.engine->job().size());
  static int program_number = process.world->runtime.program_number();
  static int last_used_code = 0;
  if (key == MPI_TAG_UB) return &tag_bound;
  if (key == MPI_HOST) return &host;
  if (key == MPI_IO) return &io;
  if (key == MPI_WTIME_IS_GLOBAL) return &is_clock_global;
  if (key == MPI_UNIVERSE_SIZE) return &universe_size;
  if (key == MPI_APPNUM) return &program_number;
#ifdef MPIX_FT
  static int tolerates_faults = process.world->joining.launcher().tolerates_faults() ? 1 : 0;
  if (key == MPIX_FT) return &tolerates_faults;
#endif
  if (key != MPI_LASTUSEDCODE) return nullptr;
  last_used_code = added_errors().last_used();
  return &last_used_code;
}

// Only the base is the value itself.
std::optional<void*> predefined_attribute(WindowObject& window, int key) {
  if (key == MPI_WIN_BASE) return window.core->state().base;
  if (key == MPI_WIN_SIZE) return &window.predefined.size;
  if (key == MPI_WIN_DISP_UNIT) return &window.predefined.unit;
  if (key == MPI_WIN_CREATE_FLAVOR) return &window.predefined.flavor;
  if (key == MPI_WIN_MODEL) return &window.predefined.model;
  return std::nullopt;
}

template <Kind kind>
std::optional<void*> predefined_attribute_of(HandleOf<kind> handle, int key) {
  if constexpr (kind == Kind::window) return predefined_attribute(window_of(handle), key);
  int* value = kind == Kind::comm ? predefined_attribute(key) : nullptr;
  return value != nullptr ? std::optional<void*>(value) : std::nullopt;
}

AttributeValue attribute_from(void* pointer) { return {reinterpret_cast<std::intptr_t>(pointer)}; }
void* pointer_in(AttributeValue value) { return reinterpret_cast<void*>(value.bits); }

Keyval& keyval_of(int key, Kind owner_kind) {
  auto* keyval = find_object<Keyval>(std::uint32_t(key));
  if (keyval == nullptr && predefined_attribute(key) != nullptr) {
    fail(ErrorClass::keyval, "keyval is predefined, so it can only be read, and only on a communicator");
  }
  if (keyval == nullptr) refuse_handle(Kind::keyval, "keyval", key == MPI_KEYVAL_INVALID);
  if (keyval->owner_kind != owner_kind)
    fail(ErrorClass::keyval, "keyval was made for {}", plural_of(keyval->owner_kind));
  return *keyval;
}

// The predefined callbacks may be mere numbers, so the caller recognizes them.
template <Kind kind, class Copy, class Delete>
int create_keyval(const char* function, Copy* copy, bool duplicates, Delete* erase, int* keyval,
                  void* state) {
  return local_call(function, [&] {
    const auto made = make_object<Keyval>(kind);
    const int key = int(made->id());
    if (duplicates) {
      made->callbacks.on_copy = [](std::uintptr_t /*owner*/, AttributeValue value) { return value; };
    } else if (copy != nullptr) {
      made->callbacks.on_copy = [=](std::uintptr_t owner,
                                    AttributeValue value) -> std::optional<AttributeValue> {
        void* copied = nullptr;
        int flag = 0;
        call_back("an attribute's copy function", [&] {
          return copy(handle_with_id<kind>(owner), key, state, pointer_in(value), &copied, &flag);
        });
        return flag != 0 ? std::optional(attribute_from(copied)) : std::nullopt;
      };
    }
    if (erase != nullptr) {
      made->callbacks.on_delete = [=](std::uintptr_t owner, AttributeValue value) {
        call_back("an attribute's delete function",
                  [&] { return erase(handle_with_id<kind>(owner), key, pointer_in(value), state); });
      };
    }
    required(keyval, "keyval") = key;
    made->add_handle();
  });
}

int free_keyval(const char* function, Kind owner_kind, int* keyval) {
  return engine_call({function}, [&] {
    // A delete callback may have freed it already. That does no harm while an attribute keeps it alive.
    keyval_of(required(keyval, "keyval"), owner_kind).drop_handle();
    *keyval = MPI_KEYVAL_INVALID;
  });
}

template <Kind kind>
int set_attribute(const char* function, HandleOf<kind> handle, int key, void* value) {
  return call_on<kind>(function, handle, [&] {
    const AttributeHolder holder = holder_of<kind>(handle);
    holder.attributes.set(holder.id, keyval_of(key, kind).share(), attribute_from(value));
  });
}

template <Kind kind>
int get_attribute(const char* function, HandleOf<kind> handle, int key, void* value, int* flag) {
  return call_on<kind>(function, handle, [&] {
    const AttributeHolder holder = holder_of<kind>(handle);
    void*& result = required(static_cast<void**>(value), "attribute_val");
    required(flag, "flag") = true;
    if (const std::optional<void*> predefined = predefined_attribute_of<kind>(handle, key)) {
      result = *predefined;
    } else if (const AttributeValue* found = holder.attributes.find(keyval_of(key, kind).callbacks)) {
      result = pointer_in(*found);
    } else {
      *flag = false;
    }
  });
}

template <Kind kind>
int delete_attribute(const char* function, HandleOf<kind> handle, int key) {
  return call_on<kind>(function, handle, [&] {
    const AttributeHolder holder = holder_of<kind>(handle);
    holder.attributes.erase(holder.id, keyval_of(key, kind).callbacks);
  });
}

}  // namespace

PLAIT_API(Comm_create_keyval) {
  return create_keyval<Kind::comm>(function, comm_copy_attr_fn, comm_copy_attr_fn == MPI_COMM_DUP_FN,
                                   comm_delete_attr_fn, comm_keyval, extra_state);
}
PLAIT_API(Comm_free_keyval) { return free_keyval(function, Kind::comm, comm_keyval); }
PLAIT_API(Comm_set_attr) { return set_attribute<Kind::comm>(function, comm, comm_keyval, attribute_val); }
PLAIT_API(Comm_get_attr) {
  return get_attribute<Kind::comm>(function, comm, comm_keyval, attribute_val, flag);
}
PLAIT_API(Comm_delete_attr) { return delete_attribute<Kind::comm>(function, comm, comm_keyval); }

PLAIT_API(Keyval_create) {
  return create_keyval<Kind::comm>(function, copy_fn, copy_fn == MPI_DUP_FN, delete_fn, keyval, extra_state);
}
PLAIT_API(Keyval_free) { return free_keyval(function, Kind::comm, keyval); }
PLAIT_API(Attr_put) { return set_attribute<Kind::comm>(function, comm, keyval, attribute_val); }
PLAIT_API(Attr_get) { return get_attribute<Kind::comm>(function, comm, keyval, attribute_val, flag); }
PLAIT_API(Attr_delete) { return delete_attribute<Kind::comm>(function, comm, keyval); }

PLAIT_API(Type_create_keyval) {
  return create_keyval<Kind::datatype>(function, type_copy_attr_fn, type_copy_attr_fn == MPI_TYPE_DUP_FN,
                                       type_delete_attr_fn, type_keyval, extra_state);
}
PLAIT_API(Type_free_keyval) { return free_keyval(function, Kind::datatype, type_keyval); }
PLAIT_API(Type_set_attr) {
  return set_attribute<Kind::datatype>(function, datatype, type_keyval, attribute_val);
}
PLAIT_API(Type_get_attr) {
  return get_attribute<Kind::datatype>(function, datatype, type_keyval, attribute_val, flag);
}
PLAIT_API(Type_delete_attr) { return delete_attribute<Kind::datatype>(function, datatype, type_keyval); }

PLAIT_API(Win_create_keyval) {
  return create_keyval<Kind::window>(function, win_copy_attr_fn, win_copy_attr_fn == MPI_WIN_DUP_FN,
                                     win_delete_attr_fn, win_keyval, extra_state);
}
PLAIT_API(Win_free_keyval) { return free_keyval(function, Kind::window, win_keyval); }
PLAIT_API(Win_set_attr) { return set_attribute<Kind::window>(function, win, win_keyval, attribute_val); }
PLAIT_API(Win_get_attr) {
  return get_attribute<Kind::window>(function, win, win_keyval, attribute_val, flag);
}
PLAIT_API(Win_delete_attr) { return delete_attribute<Kind::window>(function, win, win_keyval); }

}  // namespace plait::api
