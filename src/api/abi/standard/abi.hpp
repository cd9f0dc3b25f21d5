// The standard binary interface of MPI 5.0. Each folder beside this one has an abi.hpp with the same contents
// for its own interface; everything else is converted by its name in mpi.h.
#pragma once

#include <cstdint>
#include <cstring>

#include "api/objects/object.hpp"

#pragma GCC visibility push(default)
#include "mpi.h"
#pragma GCC visibility pop

namespace plait::api::abi {

// What MPI_Abi_get_version reports; -1 for an interface that is not the standard one.
inline constexpr int version = MPI_ABI_VERSION;
inline constexpr int subversion = MPI_ABI_SUBVERSION;

// The error classes that older standards lack. A call may return only one that its program's header has.
inline constexpr int errhandler_class = MPI_ERR_ERRHANDLER;
inline constexpr int too_large_class = MPI_ERR_VALUE_TOO_LARGE;
inline constexpr int abi_class = MPI_ERR_ABI;

// Whether a filetype may be out of order, as the interface's own library allows.
inline constexpr bool accepts_any_filetype = false;

// A predefined handle is its own id. The others carry this bit, which lifts them above the reserved values.
inline constexpr std::uint32_t dynamic_bit = id_limit;

// Any value gives some id, which need not name an object.
template <Kind, class Handle>
std::uint32_t id_of(Handle handle) {
  return std::uint32_t(reinterpret_cast<std::uintptr_t>(handle)) & ~dynamic_bit;
}

template <Kind, class Handle>
Handle handle_of(std::uint32_t id) {
  return reinterpret_cast<Handle>(std::uintptr_t(id < first_dynamic_id ? id : id | dynamic_bit));
}

// For toint and c2f, and back.
template <Kind, class Handle>
int integer_of(Handle handle) {
  return int(reinterpret_cast<std::uintptr_t>(handle));
}

template <Kind, class Handle>
Handle from_integer(int integer) {
  return reinterpret_cast<Handle>(std::intptr_t(integer));
}

// The hidden part of a status.
struct StatusContents {
  std::uint64_t bytes;
  bool cancelled;
};

inline void set_contents(MPI_Status& status, StatusContents contents) {
  std::memcpy(status.MPI_internal, &contents.bytes, sizeof contents.bytes);
  status.MPI_internal[2] = contents.cancelled;
}

inline StatusContents contents_of(const MPI_Status& status) {
  StatusContents contents{0, status.MPI_internal[2] != 0};
  std::memcpy(&contents.bytes, status.MPI_internal, sizeof contents.bytes);
  return contents;
}

}  // namespace plait::api::abi
