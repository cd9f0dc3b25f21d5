#include "api/fortran/callbacks.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <utility>

#include "api/fortran/handles.hpp"
#include "api/fortran/symbols.hpp"

namespace plait::fortran {
namespace {

// Operations and error handlers take no extra state, so each Fortran procedure needs a C function of its own.
template <class Caller>
class Thunks {
 public:
  static auto* function_for(Procedure* procedure) {
    static constexpr auto functions = all(std::make_integer_sequence<int, most_procedures>());
    for (int slot = 0; slot < most_procedures; ++slot) {
      Procedure* held = nullptr;
      if (procedures[slot].compare_exchange_strong(held, procedure) || held == procedure)
        return functions[slot];
    }
    return typename decltype(functions)::value_type{};
  }

  static inline std::array<std::atomic<Procedure*>, most_procedures> procedures;

 private:
  template <int... Slots>
  static constexpr auto all(std::integer_sequence<int, Slots...>) {
    return std::array{&Caller::template thunk<Slots>...};
  }
};

struct OpCaller {
  template <int Slot>
  static void thunk(void* in, void* inout, int* count, MPI_Datatype* datatype) {
    call(in, inout, count, datatype, Slot);
  }
  [[gnu::noinline]] static void call(void* in, void* inout, int* count, MPI_Datatype* datatype, int slot) {
    MPI_Fint handle = kind::datatype::to_fortran(*datatype);
    reinterpret_cast<void (*)(void*, void*, MPI_Fint*, MPI_Fint*)>(Thunks<OpCaller>::procedures[slot].load())(
        in, inout, count, &handle);
  }
};

template <class Kind>
struct HandlerCaller {
  template <int Slot>
  static void thunk(typename Kind::Handle* object, int* code, ...) {
    call(object, code, Slot);
  }
  [[gnu::noinline]] static void call(typename Kind::Handle* object, int* code, int slot) {
    MPI_Fint handle = Kind::to_fortran(*object);
    reinterpret_cast<void (*)(MPI_Fint*, MPI_Fint*)>(Thunks<HandlerCaller>::procedures[slot].load())(&handle,
                                                                                                     code);
  }
};

struct GeneralizedRequest {
  void (*query)(MPI_Aint* state, MPI_Status* status, MPI_Fint* ierror);
  void (*free)(MPI_Aint* state, MPI_Fint* ierror);
  void (*cancel)(MPI_Aint* state, MPI_Fint* complete, MPI_Fint* ierror);
  MPI_Aint* state;  // the program's own variable, which its procedures may update
};

int query_request(void* state, MPI_Status* status) {
  const auto& request = *static_cast<GeneralizedRequest*>(state);
  MPI_Fint ierror = MPI_SUCCESS;
  request.query(request.state, status, &ierror);
  return ierror;
}

int free_request(void* state) {
  const std::unique_ptr<GeneralizedRequest> request(static_cast<GeneralizedRequest*>(state));
  MPI_Fint ierror = MPI_SUCCESS;
  request->free(request->state, &ierror);
  return ierror;
}

int cancel_request(void* state, int complete) {
  const auto& request = *static_cast<GeneralizedRequest*>(state);
  MPI_Fint ierror = MPI_SUCCESS;
  request.cancel(request.state, &complete, &ierror);
  return ierror;
}

}  // namespace

MPI_User_function* as_op_function(Procedure* procedure) { return Thunks<OpCaller>::function_for(procedure); }

// The thunks only pass the count's address on.
MPI_User_function_c* as_large_op_function(Procedure* procedure) {
  return reinterpret_cast<MPI_User_function_c*>(erased(as_op_function(procedure)));
}

MPI_Comm_errhandler_function* as_comm_handler(Procedure* procedure) {
  return Thunks<HandlerCaller<kind::comm>>::function_for(procedure);
}

MPI_File_errhandler_function* as_file_handler(Procedure* procedure) {
  return Thunks<HandlerCaller<kind::file>>::function_for(procedure);
}

MPI_Session_errhandler_function* as_session_handler(Procedure* procedure) {
  return Thunks<HandlerCaller<kind::session>>::function_for(procedure);
}

MPI_Win_errhandler_function* as_win_handler(Procedure* procedure) {
  return Thunks<HandlerCaller<kind::win>>::function_for(procedure);
}

PLAIT_FORTRAN(Grequest_start) {
  // free_request deletes it.
  auto* callbacks =
      new GeneralizedRequest{reinterpret_cast<decltype(GeneralizedRequest::query)>(query_fn),
                             reinterpret_cast<decltype(GeneralizedRequest::free)>(free_fn),
                             reinterpret_cast<decltype(GeneralizedRequest::cancel)>(cancel_fn), extra_state};
  const int code = c_function(query_request, free_request, cancel_request, callbacks,
                              written_handles<kind::request>(request));
  if (code != MPI_SUCCESS) delete callbacks;
  return code;
}

}  // namespace plait::fortran
