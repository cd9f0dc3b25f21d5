// The binary interface of Open MPI. See ../standard/abi.hpp for what each part is for.
#pragma once

#include <cstdint>
#include <cstring>

#include "api/objects/object.hpp"

#pragma GCC visibility push(default)
#include "mpi.h"
#pragma GCC visibility pop

namespace plait::api::abi {

inline constexpr int version = -1;
inline constexpr int subversion = -1;

// Open MPI 4 has none of the three.
inline constexpr int errhandler_class = MPI_ERR_ARG;
inline constexpr int too_large_class = MPI_ERR_ARG;
inline constexpr int abi_class = MPI_ERR_OTHER;

inline constexpr bool accepts_any_filetype = true;

// A predefined handle is the address of a data symbol, which starts with its id. An executable's copy of the
// symbol has those contents too. Any other handle is an odd number.
inline constexpr std::uint32_t no_object = first_dynamic_id - 1;
inline constexpr std::uintptr_t lowest_address = 4096;

// Null if there is none.
void* predefined_object(Kind kind, std::uint32_t id);

template <Kind, class Handle>
std::uint32_t id_of(Handle handle) {
  const auto bits = reinterpret_cast<std::uintptr_t>(handle);
  if (bits % 2 != 0) return std::uint32_t(bits / 2);
  return bits < lowest_address ? no_object : *reinterpret_cast<const std::uint32_t*>(handle);
}

template <Kind kind, class Handle>
Handle handle_of(std::uint32_t id) {
  if (id < first_dynamic_id) return static_cast<Handle>(predefined_object(kind, id));
  return reinterpret_cast<Handle>(std::uintptr_t(id) * 2 + 1);
}

template <Kind kind, class Handle>
int integer_of(Handle handle) {
  return int(id_of<kind>(handle));
}

template <Kind kind, class Handle>
Handle from_integer(int integer) {
  return handle_of<kind, Handle>(std::uint32_t(integer));
}

struct StatusContents {
  std::uint64_t bytes;
  bool cancelled;
};

inline void set_contents(MPI_Status& status, StatusContents contents) {
  std::memcpy(status.bytes, &contents.bytes, sizeof contents.bytes);
  status.cancelled = contents.cancelled;
}

inline StatusContents contents_of(const MPI_Status& status) {
  StatusContents contents{0, status.cancelled != 0};
  std::memcpy(&contents.bytes, status.bytes, sizeof contents.bytes);
  return contents;
}

}  // namespace plait::api::abi
