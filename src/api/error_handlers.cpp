// Error handlers, and the way from a failed call to one.
#include <cstdio>
#include <cstdlib>

#include "api/communicators.hpp"
#include "api/engine_entry.hpp"
#include "api/errors.hpp"
#include "api/file_entry.hpp"
#include "api/objects/world.hpp"
#include "api/sessions.hpp"
#include "api/window_entry.hpp"
#include "base/environment.hpp"
#include "runtime/final_flush.hpp"

namespace plait::api {
namespace {

// Plain bytes, since exit handlers may fail after a thread's objects are destroyed.
struct LatestError {
  int code;
  char message[MPI_MAX_ERROR_STRING];
};
thread_local LatestError latest_error;

HandlerInCharge handler_in_charge(const Failure& failure) {
  if (const auto* window = failure.window_id ? find_object<WindowObject>(*failure.window_id) : nullptr)
    return {window->errhandler, window->id()};
  if (failure.file_id) {
    if (const auto* file = find_object<FileObject>(*failure.file_id)) return {file->errhandler, file->id()};
    return {process.world->file_errhandler, abi::id_of<Kind::file>(MPI_FILE_NULL)};
  }
  const auto* named = failure.comm_id ? find_object<Communicator>(*failure.comm_id) : nullptr;
  return named != nullptr ? HandlerInCharge{named->errhandler, named->id()} : default_handler();
}

// What the program's own call of an error handler reports.
Failure raised_by_program(int code) {
  const auto added = added_errors().find(code);
  const std::string text = added && added->text ? ": " + *added->text : "";
  return {code, fmt::format("the program raised the error code {}{}", code, text)};
}

// Without memory for the whole message, the start that latest_error holds must do.
[[noreturn]] void end_job_for(const char* function, const Failure& failure) {
  try {
    std::string message = fmt::format("{} failed: {}", function + 1, failure.message);
    if (const ErrorName* known = name_of_error(failure.code)) message += fmt::format(" ({})", known->name);
    end_job(EXIT_FAILURE, message);
  } catch (const std::bad_alloc&) {
    end_job(EXIT_FAILURE, latest_error.message);
  }
}

template <Kind kind>
int create_errhandler(const char* function, void (*callback)(HandleOf<kind>*, int*, ...),
                      const char* argument, MPI_Errhandler* errhandler) {
  return anytime_call(function, [&] {
    if (callback == nullptr) refuse_null(argument);
    const auto call = [callback](std::uint32_t owner_id, int& code) {
      HandleOf<kind> owner = handle_with_id<kind>(owner_id);
      callback(&owner, &code);
    };
    const auto made = make_object<Errhandler>(call, kind);
    required(errhandler, "errhandler") = hand_out(*made);
  });
}

int set_errhandler(const char* function, MPI_Comm comm, MPI_Errhandler errhandler) {
  return engine_call({function, comm}, [&] {
    communicator_of(comm).errhandler = Ref(errhandler_for(Kind::comm, errhandler));
    if (comm == MPI_COMM_SELF) process.world->self_has_own_errhandler = true;
  });
}

int get_errhandler(const char* function, MPI_Comm comm, MPI_Errhandler* errhandler) {
  return engine_call({function, comm}, [&] {
    required(errhandler, "errhandler") = hand_out(*communicator_of(comm).errhandler);
  });
}

Ref<Errhandler>& errhandler_of(MPI_File file) {
  return file == MPI_FILE_NULL ? process.world->file_errhandler : file_of(file).errhandler;
}

}  // namespace

// An error that belongs to no communicator goes to MPI_COMM_SELF since MPI 4, and went to MPI_COMM_WORLD
// before. Programs of both ages get what they expect. Outside the world model it is fatal.
HandlerInCharge default_handler() {
  if (process.phase != Phase::running) return {Ref(object<Errhandler>(MPI_ERRORS_ARE_FATAL, "errhandler"))};
  const Communicator& comm =
      communicator_of(process.world->self_has_own_errhandler ? MPI_COMM_SELF : MPI_COMM_WORLD);
  return {comm.errhandler, comm.id()};
}

HandlerInCharge handler_of_session(MPI_Session session) {
  if (process.driver == nullptr) return {};
  const Driver::Guard guard(*process.driver);
  const Session* found = find<Session>(session);
  return found != nullptr && found->is_open() ? HandlerInCharge{found->errhandler, found->id()}
                                              : HandlerInCharge{};
}

bool is_fatal(const Failure& failure) { return handler_in_charge(failure).handler->is_fatal(); }

Errhandler& errhandler_for(Kind owner_kind, MPI_Errhandler errhandler) {
  auto& handler = object<Errhandler>(errhandler, "errhandler");
  if (handler.owner_kind.value_or(owner_kind) != owner_kind)
    fail(ErrorClass::errhandler, "errhandler was made for {}", plural_of(*handler.owner_kind));
  return handler;
}

std::optional<std::string> latest_message_for(int code) {
  if (code == MPI_SUCCESS || code != latest_error.code) return std::nullopt;
  return latest_error.message;
}

void end_job(int exit_code, std::string_view message) {
  std::string host;
  try {
    if (process.world != nullptr) process.world->runtime.abort(exit_code, message);
    host = host_name();
  } catch (const std::exception&) {
    host = "this host";  // and the launcher ends the job when this process exits
  }
  std::fprintf(stderr, "plait: process %d on %s: %.*s\n", int(::getpid()), host.c_str(), int(message.size()),
               message.data());
  flush_files_before_abort();
  std::_Exit(exit_code);
}

int call_error_handler(const char* function, const Failure& failure, HandlerInCharge in_charge) {
  if (!in_charge.handler && process.driver != nullptr) {
    const Driver::Guard guard(*process.driver);
    in_charge = handler_in_charge(failure);
  }
  latest_error.code = failure.code;
  std::snprintf(latest_error.message, sizeof latest_error.message, "%s failed: %s", function + 1,
                failure.message.c_str());
  if (!in_charge.handler || in_charge.handler->is_fatal()) end_job_for(function, failure);
  int code = failure.code;
  in_charge.handler->function(in_charge.owner_id, code);
  return code;
}

PLAIT_API(Comm_create_errhandler) {
  return create_errhandler<Kind::comm>(function, comm_errhandler_fn, "comm_errhandler_fn", errhandler);
}
PLAIT_API(Comm_set_errhandler) { return set_errhandler(function, comm, errhandler); }
PLAIT_API(Comm_get_errhandler) { return get_errhandler(function, comm, errhandler); }

PLAIT_API(Errhandler_create) {
  return create_errhandler<Kind::comm>(function, comm_errhandler_fn, "comm_errhandler_fn", errhandler);
}
PLAIT_API(Errhandler_set) { return set_errhandler(function, comm, errhandler); }
PLAIT_API(Errhandler_get) { return get_errhandler(function, comm, errhandler); }

PLAIT_API(Errhandler_free) {
  return anytime_call(function,
                      [&] { free_handle<Errhandler>(required(errhandler, "errhandler"), "errhandler"); });
}

PLAIT_API(Comm_call_errhandler) {
  Failure raised;
  const int code = local_call(function, comm, [&] {
    raised = raised_by_program(errorcode);
    raised.comm_id = communicator_of(comm).id();
  });
  if (code == MPI_SUCCESS) call_error_handler(function, raised);
  return code;
}

PLAIT_API(Win_create_errhandler) {
  return create_errhandler<Kind::window>(function, win_errhandler_fn, "win_errhandler_fn", errhandler);
}

PLAIT_API(Win_set_errhandler) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& /*waiting*/) {
    window.set_errhandler(errhandler_for(Kind::window, errhandler));
  });
}

PLAIT_API(Win_get_errhandler) {
  return window_call(function, win, [&](WindowObject& window, coll::Waiting& /*waiting*/) {
    required(errhandler, "errhandler") = hand_out(*window.errhandler);
  });
}

PLAIT_API(Win_call_errhandler) {
  Failure raised;
  const int code = local_call(function, [&] {
    raised = raised_by_program(errorcode);
    raised.window_id = window_of(win).id();
  });
  if (code == MPI_SUCCESS) call_error_handler(function, raised);
  return code;
}

PLAIT_API(File_create_errhandler) {
  return create_errhandler<Kind::file>(function, file_errhandler_fn, "file_errhandler_fn", errhandler);
}

PLAIT_API(File_set_errhandler) {
  return call_under_handler_of(file, {function},
                               [&] { errhandler_of(file) = Ref(errhandler_for(Kind::file, errhandler)); });
}

PLAIT_API(File_get_errhandler) {
  return call_under_handler_of(file, {function},
                               [&] { required(errhandler, "errhandler") = hand_out(*errhandler_of(file)); });
}

PLAIT_API(File_call_errhandler) {
  Failure raised;
  const int code = call_under_handler_of(fh, {function}, [&] {
    raised = raised_by_program(errorcode);
    raised.file_id = fh == MPI_FILE_NULL ? abi::id_of<Kind::file>(fh) : file_of(fh).id();
  });
  if (code == MPI_SUCCESS) call_error_handler(function, raised);
  return code;
}

PLAIT_API(Session_create_errhandler) {
  return create_errhandler<Kind::session>(function, session_errhandler_fn, "session_errhandler_fn",
                                          errhandler);
}

PLAIT_API(Session_set_errhandler) {
  return session_call(function, session, [&] {
    session_of(session).errhandler = Ref(errhandler_for(Kind::session, errhandler));
  });
}

PLAIT_API(Session_get_errhandler) {
  return session_call(function, session, [&] {
    required(errhandler, "errhandler") = hand_out(*session_of(session).errhandler);
  });
}

PLAIT_API(Session_call_errhandler) {
  Failure raised;
  const int code = session_call(function, session, [&] { raised = raised_by_program(errorcode); });
  if (code == MPI_SUCCESS) call_error_handler(function, raised, handler_of_session(session));
  return code;
}

}  // namespace plait::api
