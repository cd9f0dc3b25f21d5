// From handles to objects and back. In some interfaces all handles have one C type, so the kind is always
// named.
#pragma once

#include "abi.hpp"
#include "api/objects/object.hpp"

namespace plait::api {

template <Kind>
struct HandleTraits;

#define PLAIT_HANDLE(kind, Type, null_handle)    \
  template <>                                    \
  struct HandleTraits<Kind::kind> {              \
    using Handle = Type;                         \
    static Handle null() { return null_handle; } \
  }
PLAIT_HANDLE(comm, MPI_Comm, MPI_COMM_NULL);
PLAIT_HANDLE(datatype, MPI_Datatype, MPI_DATATYPE_NULL);
PLAIT_HANDLE(errhandler, MPI_Errhandler, MPI_ERRHANDLER_NULL);
PLAIT_HANDLE(file, MPI_File, MPI_FILE_NULL);
PLAIT_HANDLE(group, MPI_Group, MPI_GROUP_NULL);
PLAIT_HANDLE(info, MPI_Info, MPI_INFO_NULL);
PLAIT_HANDLE(message, MPI_Message, MPI_MESSAGE_NULL);
PLAIT_HANDLE(op, MPI_Op, MPI_OP_NULL);
PLAIT_HANDLE(request, MPI_Request, MPI_REQUEST_NULL);
PLAIT_HANDLE(session, MPI_Session, MPI_SESSION_NULL);
PLAIT_HANDLE(window, MPI_Win, MPI_WIN_NULL);
#undef PLAIT_HANDLE

template <Kind kind>
using HandleOf = typename HandleTraits<kind>::Handle;

template <Kind kind>
HandleOf<kind> handle_with_id(std::uint32_t id) {
  return abi::handle_of<kind, HandleOf<kind>>(id);
}

// Null if the handle names nothing.
template <class T>
T* find(HandleOf<T::kind> handle) {
  return find_object<T>(abi::id_of<T::kind>(handle));
}

template <class T>
[[gnu::always_inline]] inline T& object(HandleOf<T::kind> handle, const char* argument) {
  T* found = find<T>(handle);
  if (found == nullptr) [[unlikely]]
    refuse_handle(T::kind, argument, handle == HandleTraits<T::kind>::null());
  return *found;
}

// For callbacks: the program must not free this one.
template <class T>
HandleOf<T::kind> handle_of(const T& object) {
  return handle_with_id<T::kind>(object.id());
}

// A handle that the program is to free.
template <class T>
HandleOf<T::kind> hand_out(T& object) {
  object.add_handle();
  return handle_of(object);
}

// Drops the program's handle, and sets it to null. A predefined object stays.
template <class T>
void free_handle(HandleOf<T::kind>& handle, const char* argument) {
  if (!object<T>(handle, argument).drop_handle()) refuse_handle(T::kind, argument, false);
  handle = HandleTraits<T::kind>::null();
}

template <class T, class... Args>
T& predefine(HandleOf<T::kind> handle, Args&&... args) {
  T* object = new T(std::forward<Args>(args)...);
  table_of(T::kind).predefine(abi::id_of<T::kind>(handle), object);
  return *object;
}

}  // namespace plait::api
