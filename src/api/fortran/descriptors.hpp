// Calls of mpi_f08 whose buffers come as descriptors.
#pragma once

#include <tuple>

#include "api/fortran/call_plan.hpp"
#include "api/fortran/symbols.hpp"

namespace plait::fortran {

// Calls wrapper(c_function, arguments...) with an address in the place of each descriptor.
void call_with_descriptors(const CallPlan& plan, Procedure* wrapper, Procedure* c_function,
                           Arguments& arguments);
// The same, unless a profiling tool has replaced the procedure. Only Plait's own module needs it.
void call_tool_or_wrapper(const CallPlan& plan, Procedure* wrapper, Procedure* c_function,
                          Arguments& arguments);

// Each file of modules/ that has descriptors defines these two for the ones that its module passes.

// Returns the address of the first element. Ends the job if the descriptor is of an unknown compiler.
void* read_descriptor(const CallPlan& plan, const void* descriptor, Section& section);
// Puts the plan's string into the form that wrappers take.
void read_string(const CallPlan& plan, Arguments& arguments);

// Every argument fills one word, and a procedure does not notice further ones.
template <class... First>
void call_with_words(Procedure* procedure, const Arguments& arguments, First... first) {
  std::apply(
      [=](auto... words) {
        reinterpret_cast<void (*)(First..., decltype(words)...)>(procedure)(first..., words...);
      },
      arguments);
}

// The C descriptor of the Fortran standard, as gfortran and flang lay it out.
struct CDescriptor {
  static constexpr int gfortran_version = 1;
  bool is_of_gfortran() const { return version == gfortran_version; }
  bool is_of_flang() const { return version / 1'000'000 == 20; }  // a date
  // gfortran then gives the size of its own record of the object, and for a scalar that record's address.
  bool is_polymorphic() const { return is_of_gfortran() && gfortran_type == -1; }
  void* read(Section& section) const;

  void* address;
  std::int64_t element_bytes;
  int version;
  std::int8_t rank;
  std::int8_t gfortran_attribute;
  std::int8_t gfortran_type;
  struct {
    std::int64_t lower_bound, extent, stride;
  } dimensions[Section::most_dimensions];
};

// What gfortran 8 and later pass to a procedure that is not BIND(C).
struct GfortranDescriptor {
  // Of C_PTR and of CLASS(*), whose element_bytes is that of a pointer too.
  static constexpr std::int8_t opaque_type = 10;

  // Where this has its version and its type, Intel's descriptor has a word of flags, and an older gfortran's
  // a stride.
  bool is_plausible() const {
    return type > 0 && (version == 0 || version == 1) && rank >= 0 && rank <= Section::most_dimensions;
  }
  void* read(Section& section) const;

  void* address;
  std::int64_t offset;
  std::int64_t element_bytes;
  int version;
  std::int8_t rank;
  std::int8_t type;
  std::int64_t span;  // the bytes of a stride of one
  struct {
    std::int64_t stride, lower_bound, upper_bound;
  } dimensions[Section::most_dimensions];
};

}  // namespace plait::fortran
