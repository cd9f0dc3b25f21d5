#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/handles.hpp"
#include "api/objects/added_errors.hpp"
#include "api/objects/errhandler.hpp"
#include "api/objects/failure.hpp"

namespace plait::api {

int code_of(ErrorClass error_class);
AddedErrors& added_errors();

// For a code that is a predefined class.
struct ErrorName {
  int code;
  const char* name;
  const char* meaning;
};
const ErrorName* name_of_error(int code);

// Throws unless it suits objects of that kind.
Errhandler& errhandler_for(Kind owner_kind, MPI_Errhandler errhandler);

// The exception in flight.
Failure current_failure();

struct HandlerInCharge {
  Ref<Errhandler> handler;
  std::uint32_t owner_id = 0;
};
// Outside any Guard. Empty unless the session is open.
HandlerInCharge handler_of_session(MPI_Session session);

// Outside any Guard. Returns unless the handler ends the job, and needs no memory to do so. Only the
// program's own handler may throw. The result is the code as the handler left it. Unless one is given, the
// failure says which handler.
int call_error_handler(const char* function, const Failure& failure, HandlerInCharge in_charge = {});
// Inside a Guard. For the errors that belong to no object.
HandlerInCharge default_handler();
bool is_fatal(const Failure& failure);
// The message of the calling thread's latest error, if that had this code.
std::optional<std::string> latest_message_for(int code);

// Prints the message with this rank and host, and ends the job.
[[noreturn]] void end_job(int exit_code, std::string_view message);

}  // namespace plait::api
