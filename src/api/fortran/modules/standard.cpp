// What Plait's own modules need, besides the wrappers. With these here, they need no object code.
#include <numeric>

#include "api/fortran/descriptors.hpp"
#include "api/fortran/modules/procedures.hpp"

#define PLAIT_HANDLE_TYPE(kind)                             \
  PLAIT_ALIAS(mpi_##kind##_eq_f08_, fortran_handles_equal)  \
  PLAIT_ALIAS(mpi_##kind##_ne_f08_, fortran_handles_differ) \
  PLAIT_MODULE_TYPE(plait_mpi_types, kind, MPI_Fint)

PLAIT_FOR_EACH_HANDLE(PLAIT_HANDLE_TYPE)
PLAIT_MODULE_TYPE(plait_mpi_types, status, MPI_Status)

namespace plait::fortran {
namespace {

const CDescriptor& checked_descriptor(const CallPlan& plan, const void* descriptor) {
  const auto& given = *static_cast<const CDescriptor*>(descriptor);
  if (!given.is_of_gfortran() && !given.is_of_flang()) [[unlikely]] {
    plait_fortran_end_job(
        plan.function,
        "mpi_f08 cannot read the array descriptors of this program's compiler; build it with "
        "gfortran or flang, or with `use mpi`");
  }
  if (given.is_polymorphic()) [[unlikely]] {
    plait_fortran_end_job(plan.function,
                          "a buffer is polymorphic, and gfortran does not tell where its data lies; make the "
                          "call inside SELECT TYPE");
  }
  return given;
}

// As gfortran would have passed it to a procedure that is not BIND(C).
void describe_for_gfortran(const CDescriptor& from, GfortranDescriptor& to) {
  constexpr std::int8_t c_character = 5, c_struct = 6, own_derived = 5, own_character = 6;
  const std::int8_t type = from.gfortran_type;
  to = {.address = from.address,
        .element_bytes = from.element_bytes,
        .rank = from.rank,
        .span = from.element_bytes};
  to.type = type == c_character              ? own_character
            : type == c_struct               ? own_derived
            : type > 0 && type < c_character ? type
                                             : GfortranDescriptor::opaque_type;
  for (int i = 0; i < from.rank; ++i) to.span = std::gcd(to.span, from.dimensions[i].stride);
  for (int i = 0; i < from.rank; ++i) {
    to.dimensions[i] = {to.span == 0 ? 1 : from.dimensions[i].stride / to.span, 1, from.dimensions[i].extent};
    to.offset -= to.dimensions[i].stride;
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void mpi_sizeof_descriptor(const CDescriptor* x, MPI_Fint* size,
                                                                     MPI_Fint* ierror) {
  *size = static_cast<MPI_Fint>(x->element_bytes);
  give_code(ierror, MPI_SUCCESS);
}

void* read_descriptor(const CallPlan& plan, const void* descriptor, Section& section) {
  return checked_descriptor(plan, descriptor).read(section);
}

void read_string(const CallPlan& plan, Arguments& arguments) {
  const auto& string = *static_cast<const CDescriptor*>(arguments[plan.string]);
  arguments[plan.string] = string.address;
  arguments[plan.ierror + 1] = reinterpret_cast<void*>(string.element_bytes);
}

// flang passes the same descriptor to every procedure.
void call_tool_or_wrapper(const CallPlan& plan, Procedure* wrapper, Procedure* c_function,
                          Arguments& arguments) {
  if (plan.tool == nullptr) [[likely]]
    return call_with_descriptors(plan, wrapper, c_function, arguments);
  if (plan.string != absent) read_string(plan, arguments);
  GfortranDescriptor descriptors[most_buffers];
  for (int i = 0; i < plan.buffer_count; ++i) {
    void*& buffer = arguments[plan.buffers[i].at];
    const CDescriptor& given = checked_descriptor(plan, buffer);
    if (!given.is_of_gfortran()) continue;
    describe_for_gfortran(given, descriptors[i]);
    buffer = &descriptors[i];
  }
  call_with_words(plan.tool, arguments);
}

}  // namespace plait::fortran
