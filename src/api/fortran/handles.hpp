#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <memory>

namespace plait::fortran {

// C's handle types may all be int, so the kind of a handle is always named.
namespace kind {

#define PLAIT_HANDLE_KIND(name, CType, Prefix)                                          \
  struct name {                                                                         \
    using Handle = CType;                                                               \
    static Handle to_c(MPI_Fint handle) { return PMPI_##Prefix##_fromint(handle); }     \
    static MPI_Fint to_fortran(Handle handle) { return PMPI_##Prefix##_toint(handle); } \
  };
PLAIT_HANDLE_KIND(comm, MPI_Comm, Comm)
PLAIT_HANDLE_KIND(datatype, MPI_Datatype, Type)
PLAIT_HANDLE_KIND(errhandler, MPI_Errhandler, Errhandler)
PLAIT_HANDLE_KIND(file, MPI_File, File)
PLAIT_HANDLE_KIND(group, MPI_Group, Group)
PLAIT_HANDLE_KIND(info, MPI_Info, Info)
PLAIT_HANDLE_KIND(message, MPI_Message, Message)
PLAIT_HANDLE_KIND(op, MPI_Op, Op)
PLAIT_HANDLE_KIND(request, MPI_Request, Request)
PLAIT_HANDLE_KIND(session, MPI_Session, Session)
PLAIT_HANDLE_KIND(win, MPI_Win, Win)
#undef PLAIT_HANDLE_KIND

}  // namespace kind

// The classes below are temporaries in a call of a C function. They convert to its parameter, and hand what
// it wrote back to Fortran when they go.

template <class Kind>
typename Kind::Handle handles(const MPI_Fint* handle) {
  return Kind::to_c(*handle);
}

template <class Kind>
class WrittenHandle {
 public:
  explicit WrittenHandle(MPI_Fint* fortran) : fortran_(fortran), handle_(Kind::to_c(*fortran)) {}
  WrittenHandle(const WrittenHandle&) = delete;
  ~WrittenHandle() { *fortran_ = Kind::to_fortran(handle_); }
  operator typename Kind::Handle *() { return &handle_; }

 private:
  MPI_Fint* fortran_;
  typename Kind::Handle handle_;
};

template <class Kind>
class HandleArray {
  using Handle = typename Kind::Handle;

 public:
  HandleArray(MPI_Fint* fortran, MPI_Count count, bool written)
      : fortran_(fortran), count_(std::max<MPI_Count>(count, 0)), written_(written) {
    if (count_ > few_.size()) many_ = std::make_unique_for_overwrite<Handle[]>(count_);
    std::transform(fortran, fortran + count_, data(), Kind::to_c);
  }
  HandleArray(const HandleArray&) = delete;
  ~HandleArray() {
    if (written_) std::transform(data(), data() + count_, fortran_, Kind::to_fortran);
  }
  operator Handle*() { return data(); }

 private:
  Handle* data() { return many_ ? many_.get() : few_.data(); }

  MPI_Fint* fortran_;
  std::size_t count_;
  bool written_;
  std::array<Handle, 64> few_;
  std::unique_ptr<Handle[]> many_;
};

template <class Kind>
WrittenHandle<Kind> written_handles(MPI_Fint* handle) {
  return WrittenHandle<Kind>(handle);
}

template <class Kind>
HandleArray<Kind> handles(MPI_Fint* array, MPI_Count count) {
  return {array, count, false};
}

template <class Kind>
HandleArray<Kind> written_handles(MPI_Fint* array, MPI_Count count) {
  return {array, count, true};
}

}  // namespace plait::fortran
