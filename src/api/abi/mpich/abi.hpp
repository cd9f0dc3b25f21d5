// The binary interface of MPICH and Intel MPI. See ../standard/abi.hpp for what each part is for.
#pragma once

#include <concepts>
#include <cstdint>

#include "api/objects/object.hpp"

#pragma GCC visibility push(default)
#include "mpi.h"
#pragma GCC visibility pop

namespace plait::api::abi {

inline constexpr int version = -1;
inline constexpr int subversion = -1;

// MPICH 4.0 has no MPI_ERR_ERRHANDLER. The calls that return MPI_ERR_ABI came with it.
inline constexpr int errhandler_class = MPI_ERR_ARG;
inline constexpr int too_large_class = MPI_ERR_VALUE_TOO_LARGE;
inline constexpr int abi_class = MPI_ERR_ABI;

inline constexpr bool accepts_any_filetype = false;

// From the top, a handle has two bits of class, four of kind, and 26 of index. Classes 0 to 2 hold the null
// and predefined handles, whose id is their class and lowest byte. Plait's own objects have class 3.
inline constexpr int class_shift = 30;
inline constexpr std::uint32_t dynamic_class = 3;
inline constexpr std::uint32_t kind_mask = 0x3c000000;
inline constexpr std::uint32_t no_object = first_dynamic_id - 1;

constexpr std::uint32_t kind_bits(Kind kind) {
  switch (kind) {
    case Kind::comm:
      return MPI_COMM_NULL;
    case Kind::datatype:
      return MPI_DATATYPE_NULL;
    case Kind::errhandler:
      return MPI_ERRHANDLER_NULL;
    case Kind::group:
      return MPI_GROUP_NULL;
    case Kind::info:
      return MPI_INFO_NULL;
    case Kind::op:
      return MPI_OP_NULL;
    case Kind::session:
      return MPI_SESSION_NULL;
    case Kind::window:
      return MPI_WIN_NULL;
    default:
      return MPI_REQUEST_NULL;  // messages too
  }
}

// The second byte of a predefined datatype is its size.
std::uint32_t datatype_size_bits(std::uint32_t id);

// The compiler cannot tell one kind of int from another, so the kind is checked here.
template <Kind kind, class Handle>
std::uint32_t id_of(Handle handle) {
  const std::uint32_t bits = std::uint32_t(handle) ^ kind_bits(kind);
  if ((bits & kind_mask) != 0) [[unlikely]]
    return no_object;
  if (bits >> class_shift == dynamic_class) return bits % id_limit;
  return bits >> class_shift << 8 | (bits & 0xff);
}

// A file handle is a pointer, and holds the id alone.
template <Kind kind>
std::uint32_t id_of(MPI_File handle) {
  const auto bits = reinterpret_cast<std::uintptr_t>(handle);
  return bits < id_limit ? std::uint32_t(bits) : no_object;
}

template <Kind kind, std::same_as<MPI_File> Handle>
Handle handle_of(std::uint32_t id) {
  return reinterpret_cast<Handle>(std::uintptr_t{id});
}

template <Kind kind, class Handle>
Handle handle_of(std::uint32_t id) {
  if (id >= first_dynamic_id) return Handle(dynamic_class << class_shift | kind_bits(kind) | id);
  const std::uint32_t size = kind == Kind::datatype ? datatype_size_bits(id) : 0;
  return Handle(id >> 8 << class_shift | kind_bits(kind) | size | (id & 0xff));
}

// Handles are the same in Fortran.
template <Kind, class Handle>
int integer_of(Handle handle) {
  return int(std::intptr_t(handle));
}

template <Kind, class Handle>
Handle from_integer(int integer) {
  return Handle(std::intptr_t(integer));
}

struct StatusContents {
  std::uint64_t bytes;
  bool cancelled;
};

inline void set_contents(MPI_Status& status, StatusContents contents) {
  status.count_lo = int(contents.bytes);
  status.count_hi_and_cancelled = int(contents.bytes >> 32 << 1 | contents.cancelled);
}

inline StatusContents contents_of(const MPI_Status& status) {
  const std::uint64_t high = std::uint32_t(status.count_hi_and_cancelled);
  return {high >> 1 << 32 | std::uint32_t(status.count_lo), (high & 1) != 0};
}

}  // namespace plait::api::abi
