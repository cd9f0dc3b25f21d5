#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "api/fortran/handles.hpp"
#include "api/fortran/symbols.hpp"
#include "common_blocks.hpp"

// The conversions that generator/kinds.cpp names. A logical needs none: C takes any non-zero value for true
// and gives 1, which gfortran and Intel's compilers both read as true.
namespace plait::fortran {

using Sentinel = void* Sentinels::*;
inline bool is_sentinel(const void* address, Sentinel which) {
  return address == sentinels.*which || address == f08_sentinels.*which;
}

inline void* as_buffer(void* buffer) {
  if (is_sentinel(buffer, &Sentinels::in_place)) return MPI_IN_PLACE;
  if (is_sentinel(buffer, &Sentinels::bottom)) return MPI_BOTTOM;
  return is_sentinel(buffer, &Sentinels::buffer_automatic) ? MPI_BUFFER_AUTOMATIC : buffer;
}

// In every interface a Fortran status has the layout of C's. Programs mix the two sentinels up.
inline MPI_Status* as_status(MPI_Fint* status) {
  if (is_sentinel(status, &Sentinels::status_ignore) || is_sentinel(status, &Sentinels::statuses_ignore))
    return MPI_STATUS_IGNORE;
  return reinterpret_cast<MPI_Status*>(status);
}
inline MPI_Status* as_statuses(MPI_Fint* statuses) { return as_status(statuses); }

inline int* as_weights(MPI_Fint* weights) {
  if (is_sentinel(weights, &Sentinels::unweighted)) return MPI_UNWEIGHTED;
  return is_sentinel(weights, &Sentinels::weights_empty) ? MPI_WEIGHTS_EMPTY : weights;
}

inline int* as_errcodes(MPI_Fint* codes) {
  return is_sentinel(codes, &Sentinels::errcodes_ignore) ? MPI_ERRCODES_IGNORE : codes;
}
inline auto as_ranges(MPI_Fint* ranges) { return reinterpret_cast<int(*)[3]>(ranges); }

// Room for an address that C returns and Fortran has no use for.
struct Discarded {
  operator void*() { return &address; }
  void* address = nullptr;
};
inline Discarded as_discarded(void*) { return {}; }

// The same address as mpi_f08 returns it.
struct Detached {
  ~Detached() {
    if (*address == MPI_BUFFER_AUTOMATIC) *address = f08_sentinels.buffer_automatic;
  }
  operator void*() const { return static_cast<void*>(address); }
  void** address;
};
inline Detached as_detached(void* c_ptr) { return {&(*static_cast<void**>(c_ptr) = nullptr)}; }

struct String {
  operator const char*() const { return text.c_str(); }
  std::string text;
};
String as_string(const char* text, Length length);  // without the blanks around it

class WrittenString {
 public:
  WrittenString(char* fortran, Length length);
  WrittenString(const WrittenString&) = delete;
  ~WrittenString();
  operator char*() { return text_.data(); }

 private:
  char* fortran_;
  Length length_;
  std::vector<char> text_;
};
inline WrittenString as_written_string(char* text, Length length) { return {text, length}; }

// Indices into an array of requests, which Fortran counts from one.
class Positions {
 public:
  Positions(MPI_Fint* positions, const MPI_Fint* count) : positions_(positions), count_(count) {}
  Positions(const Positions&) = delete;
  ~Positions() {
    for (int i = 0; i < *count_; ++i)
      if (positions_[i] != MPI_UNDEFINED) ++positions_[i];
  }
  operator int*() const { return positions_; }

 private:
  MPI_Fint* positions_;
  const MPI_Fint* count_;
};

inline Positions as_written_index(MPI_Fint* position) {
  static constexpr MPI_Fint one = 1;
  return {position, &one};
}

inline Positions as_written_index(MPI_Fint* positions, MPI_Fint* count) {
  *count = 0;  // in case the call fails
  return {positions, count};
}

// The calls of MPI-1 have a plain integer where C has an address.
inline MPI_Aint as_int_aint(const MPI_Fint* value) { return *value; }

struct Addresses {
  operator MPI_Aint*() { return values.data(); }
  std::vector<MPI_Aint> values;
};
inline Addresses as_int_aint(const MPI_Fint* values, int count) {
  return {{values, values + std::max(count, 0)}};
}

struct NarrowedAddress {
  ~NarrowedAddress() { *fortran = static_cast<MPI_Fint>(value); }
  operator MPI_Aint*() { return &value; }
  MPI_Fint* fortran;
  MPI_Aint value = 0;
};
inline NarrowedAddress as_written_int_aint(MPI_Fint* value) { return {value}; }

// The lengths of the arrays of datatypes in the all-to-all calls.
int peers(const MPI_Fint* comm, void* buffer);
int sources(const MPI_Fint* comm);
int destinations(const MPI_Fint* comm);

}  // namespace plait::fortran
