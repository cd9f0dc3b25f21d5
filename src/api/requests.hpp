// Requests and statuses as arguments and results. Everything here is for use inside a Guard.
#pragma once

#include "api/engine_entry.hpp"
#include "api/objects/activity.hpp"

namespace plait::api {

// Handles that any number of operations share, so that those which complete at once need no request.
struct SharedRequests {
  MPI_Request completed_send;
  MPI_Request receive_from_nobody;
};
[[gnu::visibility("hidden")]] extern constinit SharedRequests shared_requests;

inline MPI_Request request_handle(const Request& request) {
  return handle_with_id<Kind::request>(first_dynamic_id + request.id);
}

// Null if the handle names nothing.
[[gnu::always_inline]] inline Request* find_request(MPI_Request handle) {
  return process.engine->find_request(abi::id_of<Kind::request>(handle) - first_dynamic_id);
}

inline Request& request_of(MPI_Request handle, const char* argument = "request") {
  Request* request = find_request(handle);
  if (request == nullptr) [[unlikely]]
    refuse_handle(Kind::request, argument, handle == MPI_REQUEST_NULL);
  return *request;
}

// The two ways to say so are the same in every interface but in name. Null is taken as a third.
inline bool is_ignored(const MPI_Status* status) { return status == MPI_STATUS_IGNORE || status == nullptr; }

// Leaves MPI_ERROR alone, as the standard asks.
inline void store_status(const Status& from, MPI_Status* status) {
  if (is_ignored(status)) return;
  status->MPI_SOURCE = from.source >= 0         ? from.source
                       : from.source == no_rank ? MPI_PROC_NULL
                                                : MPI_ANY_SOURCE;
  status->MPI_TAG = from.tag >= 0 ? from.tag : MPI_ANY_TAG;
  abi::set_contents(*status, {from.bytes, from.cancelled});
}

// Stores the status, and throws if it holds an error, for the handler of `comm` unless that is null.
void report(const Outcome& outcome, Communicator* comm, MPI_Status* status);

[[gnu::cold]] void conclude_failed(Request& request, MPI_Status* status);

// Ends a plain send or receive that is done.
[[gnu::always_inline]] inline void conclude(Request& request, MPI_Status* status) {
  if (request.status.error != ErrorClass::success) [[unlikely]]
    return conclude_failed(request, status);
  store_status(request.status, status);
  process.engine->release(request);
}

inline bool is_interrupted(const Request& request) {
  return __builtin_expect(process.engine->is_screening(), false) && interruption_of(request) != nullptr;
}

// For a blocking receive, which cannot stay posted. Another thread may have ended the interruption.
[[gnu::cold]] void end_interrupted(Request& receive);

[[gnu::always_inline]] inline void wait_and_conclude(const Call& call, Request& request, MPI_Status* status) {
  const Awaiting awaiting(call.function, &request, nullptr);
  process.driver->wait_until([&request] { return request.done() || is_interrupted(request); });
  if (!request.done()) [[unlikely]]
    end_interrupted(request);
  conclude(request, status);
}

}  // namespace plait::api
