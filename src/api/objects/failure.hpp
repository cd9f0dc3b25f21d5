#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/function_ref.hpp"

namespace plait::api {

// Thrown in place of Error where the code is a number of the binary interface already, or the handler to call
// is not that of the call's own communicator.
struct Failure {
  int code = 0;
  std::string message;
  std::optional<std::uint32_t> comm_id;
  std::optional<std::uint32_t> window_id;  // outranks the communicator
  std::optional<std::uint32_t> file_id;    // likewise; if it names nothing, the handler is MPI_FILE_NULL's
};

// From inside a Guard, runs a callback of the program that returns an error code. `what` is for the message.
void call_back(const char* what, FunctionRef<int> callback);

}  // namespace plait::api
