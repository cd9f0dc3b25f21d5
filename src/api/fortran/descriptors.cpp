#include "api/fortran/descriptors.hpp"

#include <utility>

#include "api/fortran/arguments.hpp"

namespace plait::fortran {

// An array that is not allocated has no address, and its dimensions may hold anything.
void* CDescriptor::read(Section& section) const {
  section.element_bytes = element_bytes;
  section.rank = address != nullptr ? rank : 0;
  for (int i = 0; i < section.rank; ++i) section.dimensions[i] = {dimensions[i].extent, dimensions[i].stride};
  return address;
}

void* GfortranDescriptor::read(Section& section) const {
  section.element_bytes = type == opaque_type && rank > 0 ? span : element_bytes;
  section.rank = address != nullptr ? rank : 0;
  for (int i = 0; i < section.rank; ++i) {
    const auto [stride, lower_bound, upper_bound] = dimensions[i];
    section.dimensions[i] = {upper_bound - lower_bound + 1, stride * span};
  }
  return address;
}

void call_with_descriptors(const CallPlan& plan, Procedure* wrapper, Procedure* c_function,
                           Arguments& arguments) {
  if (plan.string != absent) read_string(plan, arguments);
  Section sections[most_buffers];
  bool has_gaps = false;
  for (int i = 0; i < plan.buffer_count; ++i) {
    void*& buffer = arguments[plan.buffers[i].at];
    buffer = as_buffer(read_descriptor(plan, buffer, sections[i]));
    has_gaps |= plan.buffers[i].has_data() && !sections[i].is_contiguous();
  }
  if (!has_gaps) return call_with_words(wrapper, arguments, c_function);

  MPI_Fint code = MPI_SUCCESS;
  auto* ierror = static_cast<MPI_Fint*>(std::exchange(arguments[plan.ierror], &code));
  give_code(ierror, plait_fortran_call_on_sections(plan, arguments, sections, [&] {
              call_with_words(wrapper, arguments, c_function);
              return code;
            }));
}

}  // namespace plait::fortran
