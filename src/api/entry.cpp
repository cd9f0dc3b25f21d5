#include <cxxabi.h>

#include "api/engine_entry.hpp"
#include "api/errors.hpp"
#include "api/objects/errhandler.hpp"
#include "api/objects/info.hpp"
#include "runtime/memory_reserve.hpp"

namespace plait::api {
namespace {

// The handles that a program may use before MPI_Init.
bool define_early_objects() {
  predefine<Errhandler>(MPI_ERRORS_ARE_FATAL);
  predefine<Errhandler>(MPI_ERRORS_ABORT);
  predefine<Errhandler>(MPI_ERRORS_RETURN, [](std::uint32_t /*owner_id*/, int& /*code*/) {});
  predefine<Info>(MPI_INFO_ENV, describe_start());
  return true;
}

void need_early_objects() { [[maybe_unused]] static const bool defined = define_early_objects(); }

int handle_failure(const char* function, const Failure& failure, HandlerInCharge in_charge = {}) {
  const int code_of_handler = call_error_handler(function, failure, std::move(in_charge));
  if (process.driver != nullptr) fill_memory_reserve();
  // Programs that were written for ROMIO clear an error of a file that way.
  return failure.file_id ? code_of_handler : failure.code;
}

}  // namespace

Failure current_failure() try {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Error& error) {
    return {code_of(error.error_class()), error.what()};
  } catch (const std::bad_alloc&) {
    return {MPI_ERR_NO_MEM, "this process is out of memory"};
  } catch (const std::exception& error) {
    return {MPI_ERR_INTERN, error.what()};
  } catch (const __cxxabiv1::__forced_unwind&) {
    throw;  // the program is ending this thread
  } catch (...) {
    return {MPI_ERR_OTHER, "a callback of the program threw an exception"};
  }
} catch (const std::bad_alloc&) {
  return {MPI_ERR_NO_MEM, "out of memory"};  // so short that it needs none
}

int handle_exception(const char* function, MPI_Comm comm) {
  Failure failure = current_failure();
  if (!failure.comm_id) failure.comm_id = abi::id_of<Kind::comm>(comm);
  return handle_failure(function, failure);
}

int handle_window_exception(const char* function, MPI_Win win) {
  Failure failure = current_failure();
  failure.window_id = abi::id_of<Kind::window>(win);
  return handle_failure(function, failure);
}

int handle_file_exception(const char* function, MPI_File file) {
  Failure failure = current_failure();
  failure.file_id = abi::id_of<Kind::file>(file);
  return handle_failure(function, failure);
}

int handle_session_exception(const char* function, MPI_Session session) {
  return handle_failure(function, current_failure(), handler_of_session(session));
}

int local_call(const char* function, MPI_Comm comm, FunctionRef<void> body) {
  try {
    if (process.driver == nullptr) refuse_outside_init_and_finalize();
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return handle_exception(function, comm);
  }
}

int anytime_call(const char* function, FunctionRef<void> body) {
  try {
    need_early_objects();
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return handle_exception(function, MPI_COMM_NULL);
  }
}

int call_with_handler(const char* function, Kind kind, MPI_Errhandler errhandler, FunctionRef<void> body) {
  HandlerInCharge given{.owner_id = kind == Kind::session ? abi::id_of<Kind::session>(MPI_SESSION_NULL)
                                                          : abi::id_of<Kind::comm>(MPI_COMM_NULL)};
  try {
    need_early_objects();
    given.handler = Ref(errhandler_for(kind, errhandler));
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return handle_failure(function, current_failure(), std::move(given));
  }
}

int engine_call(const Call& call, FunctionRef<void> body) {
  const Awaiting awaiting(call.function, &call);
  return hot_call(call, body);
}

}  // namespace plait::api
