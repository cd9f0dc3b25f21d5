#include "api/fortran/arguments.hpp"
#include "api/fortran/attributes.hpp"
#include "api/fortran/callbacks.hpp"
#include "api/fortran/descriptors.hpp"
#include "api/fortran/symbols.hpp"

namespace plait::fortran {

#include PLAIT_WRAPPERS

PLAIT_FORTRAN(F_sync_reg) {}  // the call itself is what stops the optimiser

namespace {

// Runs call(&room), where C counts the terminating zero in `room` and Fortran does not.
template <class Call>
int with_c_length(MPI_Fint* length, Length variable, Call call) {
  const int given = *length > 0 ? std::min(*length, int(variable)) + 1 : *length;
  int room = given;
  const auto [code, found] = call(&room);
  if (code == MPI_SUCCESS && found) *length = room - 1;
  return code;
}

}  // namespace

PLAIT_FORTRAN(Info_get_string) {
  return with_c_length(buflen, value_length, [&](int* room) {
    const int code = c_function(handles<kind::info>(info), as_string(key, key_length), room,
                                as_written_string(value, value_length), flag);
    return std::pair(code, *flag != 0);
  });
}

PLAIT_FORTRAN(Session_get_nth_pset) {
  return with_c_length(pset_len, pset_name_length, [&](int* room) {
    return std::pair(c_function(handles<kind::session>(session), handles<kind::info>(info), *n, room,
                                as_written_string(pset_name, pset_name_length)),
                     true);
  });
}

}  // namespace plait::fortran
