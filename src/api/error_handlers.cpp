// Error handlers, and the way from a failed call to one.
#include <cstdio>
#include <cstdlib>

#include "api/communicators.hpp"
#include "api/engine_entry.hpp"
#include "api/errors.hpp"
#include "api/objects/world.hpp"
#include "base/environment.hpp"

namespace plait::api {
namespace {

// Plain bytes, since exit handlers may fail after a thread's objects are destroyed.
struct LatestError {
  int code;
  char message[MPI_MAX_ERROR_STRING];
};
thread_local LatestError latest_error;

const Communicator& communicator_in_charge(const Failure& failure) {
  const auto* comm = failure.comm_id ? find_object<Communicator>(*failure.comm_id) : nullptr;
  return comm != nullptr ? *comm : default_communicator();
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

int create_errhandler(const char* function, MPI_Comm_errhandler_function* callback,
                      MPI_Errhandler* errhandler) {
  return anytime_call(function, [&] {
    if (callback == nullptr) refuse_null("comm_errhandler_fn");
    const auto made = make_object<Errhandler>([callback](std::uint32_t comm_id, int code) {
      MPI_Comm comm = handle_with_id<Kind::comm>(comm_id);
      callback(&comm, &code);
    });
    required(errhandler, "errhandler") = hand_out(*made);
  });
}

int set_errhandler(const char* function, MPI_Comm comm, MPI_Errhandler errhandler) {
  return engine_call({function, comm}, [&] {
    communicator_of(comm).errhandler = Ref(object<Errhandler>(errhandler, "errhandler"));
    if (comm == MPI_COMM_SELF) process.world->self_has_own_errhandler = true;
  });
}

int get_errhandler(const char* function, MPI_Comm comm, MPI_Errhandler* errhandler) {
  return engine_call({function, comm}, [&] {
    required(errhandler, "errhandler") = hand_out(*communicator_of(comm).errhandler);
  });
}

}  // namespace

// An error that belongs to no communicator goes to MPI_COMM_SELF since MPI 4, and went to MPI_COMM_WORLD
// before. Programs of both ages get what they expect.
const Communicator& default_communicator() {
  return communicator_of(process.world->self_has_own_errhandler ? MPI_COMM_SELF : MPI_COMM_WORLD);
}

bool is_fatal(const Failure& failure) { return communicator_in_charge(failure).errhandler->is_fatal(); }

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
  std::fflush(nullptr);
  std::_Exit(exit_code);
}

void call_error_handler(const char* function, const Failure& failure) {
  Ref<Errhandler> handler;
  std::uint32_t comm_id = 0;
  if (process.phase == Phase::running) {
    const Driver::Guard guard(*process.driver);
    const Communicator& comm = communicator_in_charge(failure);
    handler = comm.errhandler;
    comm_id = comm.id();
  }
  latest_error.code = failure.code;
  std::snprintf(latest_error.message, sizeof latest_error.message, "%s failed: %s", function + 1,
                failure.message.c_str());
  if (!handler || handler->is_fatal()) end_job_for(function, failure);
  handler->function(comm_id, failure.code);
}

PLAIT_API(Comm_create_errhandler) { return create_errhandler(function, comm_errhandler_fn, errhandler); }
PLAIT_API(Comm_set_errhandler) { return set_errhandler(function, comm, errhandler); }
PLAIT_API(Comm_get_errhandler) { return get_errhandler(function, comm, errhandler); }

PLAIT_API(Errhandler_create) { return create_errhandler(function, comm_errhandler_fn, errhandler); }
PLAIT_API(Errhandler_set) { return set_errhandler(function, comm, errhandler); }
PLAIT_API(Errhandler_get) { return get_errhandler(function, comm, errhandler); }

PLAIT_API(Errhandler_free) {
  return anytime_call(function,
                      [&] { free_handle<Errhandler>(required(errhandler, "errhandler"), "errhandler"); });
}

PLAIT_API(Comm_call_errhandler) {
  Failure raised;
  const int code = local_call(function, comm, [&] {
    const auto added = added_errors().find(errorcode);
    const std::string text = added && added->text ? ": " + *added->text : "";
    raised = {errorcode, fmt::format("the program raised the error code {}{}", errorcode, text),
              communicator_of(comm).id()};
  });
  if (code == MPI_SUCCESS) call_error_handler(function, raised);
  return code;
}

}  // namespace plait::api
