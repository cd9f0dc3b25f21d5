// Starting, cancelling and freeing requests; generalized requests; statuses.
#include "api/requests.hpp"

#include "api/errors.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

class GeneralizedRequest : public Activity {
 public:
  GeneralizedRequest(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                     MPI_Grequest_cancel_function* cancel, void* state)
      : query_(query), free_(free), cancel_(cancel), state_(state) {}

  bool is_done() const override { return is_complete_; }

  Outcome outcome() override {
    MPI_Status status{};
    store_status({}, &status);
    try {
      if (query_ != nullptr)
        call_back("the request's query function", [&] { return query_(state_, &status); });
    } catch (const Failure& failure) {
      return {.failure = failure};
    }
    const auto [bytes, cancelled] = abi::contents_of(status);
    return {.status = {status.MPI_SOURCE, status.MPI_TAG, bytes, ErrorClass::success, cancelled},
            .is_verbatim = true};
  }

  void conclude() override {
    if (free_ != nullptr) call_back("the request's free function", [&] { return free_(state_); });
  }

  void cancel() override {
    const bool is_complete = is_complete_;
    if (cancel_ != nullptr)
      call_back("the request's cancel function", [&] { return cancel_(state_, is_complete); });
  }

  bool abandon() override {
    is_abandoned_ = true;
    if (is_complete_) conclude();
    return is_complete_;
  }

  // Returns whether the program has freed its handle.
  bool complete() {
    is_complete_ = true;
    return is_abandoned_ && abandon();
  }

 private:
  MPI_Grequest_query_function* query_;
  MPI_Grequest_free_function* free_;
  MPI_Grequest_cancel_function* cancel_;
  void* state_;
  bool is_complete_ = false;
  bool is_abandoned_ = false;
};

// Errors of the action go to the handler of the request's communicator.
void act_on(Activity& activity, FunctionRef<void> action) {
  try {
    action();
  } catch (const Error& error) {
    if (!activity.comm) throw;
    throw Failure{code_of(error.error_class()), error.what(), activity.comm->id()};
  }
}

void start_request(MPI_Request handle) {
  Activity* activity = activity_of(request_of(handle));
  if (activity == nullptr || activity->life != Activity::Life::persistent) {
    fail(ErrorClass::request,
         "request is not persistent: only those from a function ending in _init can be started");
  }
  act_on(*activity, [activity] {
    if (activity->is_active)
      fail(ErrorClass::request, "request is still active; wait for it before it starts again");
    activity->start();
    activity->is_active = true;
  });
}

int get_status_field(const char* function, const MPI_Status* status, int MPI_Status::*field, int* value) {
  return anytime_call(function, [&] { required(value, "the result") = required(status, "status").*field; });
}

int set_status_field(const char* function, MPI_Status* status, int MPI_Status::*field, int value) {
  return anytime_call(function, [&] { required(status, "status").*field = value; });
}

}  // namespace

constinit SharedRequests shared_requests{};

void report(const Outcome& outcome, Communicator* comm, MPI_Status* status) {
  store_status(outcome.status, status);
  if (outcome.is_verbatim && !is_ignored(status)) {
    status->MPI_SOURCE = outcome.status.source;
    status->MPI_TAG = outcome.status.tag;
  }
  if (!outcome.failure) return;
  Failure failure = *outcome.failure;
  if (outcome.status.error != ErrorClass::success) failure.code = code_of(outcome.status.error);
  if (comm != nullptr) {
    failure.comm_id = comm->id();
    process.world->latest_to_fail = Ref(*comm);
  }
  throw Failure(failure);
}

void conclude_failed(Request& request, MPI_Status* status) {
  const auto release = [](Request* done) { process.engine->release(*done); };
  const std::unique_ptr<Request, decltype(release)> held(&request);
  report(outcome_of(request), communicator_with(request.envelope().context), status);
}

void end_interrupted(Request& receive) {
  while (!receive.done()) {
    if (const Fault* failure = interruption_of(receive)) return process.engine->fail(receive, *failure);
    process.driver->wait_until([&receive] { return receive.done() || is_interrupted(receive); });
  }
}

PLAIT_API(Start) {
  return engine_call({function}, [&] { start_request(required(request, "request")); });
}

PLAIT_API(Startall) {
  return engine_call({function}, [&] {
    for (MPI_Request handle : array_of(array_of_requests, checked_count(count), "array_of_requests"))
      start_request(handle);
  });
}

PLAIT_API(Cancel) {
  return engine_call({function}, [&] {
    Request& doomed = request_of(required(request, "request"));
    Activity* activity = activity_of(doomed);
    if (activity == nullptr) return process.engine->cancel(doomed);
    act_on(*activity, [activity] { activity->cancel(); });
  });
}

PLAIT_API(Request_free) {
  return engine_call({function}, [&] {
    Request& freed = request_of(required(request, "request"));
    *request = MPI_REQUEST_NULL;
    Activity* activity = activity_of(freed);
    if (activity == nullptr || activity->abandon()) process.engine->release(freed);
  });
}

PLAIT_API(Grequest_start) {
  return engine_call({function}, [&] {
    MPI_Request& handle = required(request, "request");
    Request& holder = hold(std::make_unique<GeneralizedRequest>(query_fn, free_fn, cancel_fn, extra_state));
    process.engine->reopen(holder);  // so that it can tell a waiter of its end
    handle = request_handle(holder);
  });
}

PLAIT_API(Grequest_complete) {
  return engine_call({function}, [&] {
    Request& holder = request_of(request);
    auto* generalized = dynamic_cast<GeneralizedRequest*>(activity_of(holder));
    if (generalized == nullptr) fail(ErrorClass::request, "request is not from MPI_Grequest_start");
    process.engine->complete(holder);
    if (generalized->complete()) process.engine->release(holder);
  });
}

PLAIT_API(Test_cancelled) {
  return anytime_call(
      function, [&] { required(flag, "flag") = abi::contents_of(required(status, "status")).cancelled; });
}

PLAIT_API(Status_set_cancelled) {
  return anytime_call(function, [&] {
    const std::uint64_t bytes = abi::contents_of(required(status, "status")).bytes;
    abi::set_contents(*status, {bytes, flag != 0});
  });
}

PLAIT_API(Status_get_source) { return get_status_field(function, status, &MPI_Status::MPI_SOURCE, source); }
PLAIT_API(Status_set_source) { return set_status_field(function, status, &MPI_Status::MPI_SOURCE, source); }
PLAIT_API(Status_get_tag) { return get_status_field(function, status, &MPI_Status::MPI_TAG, tag); }
PLAIT_API(Status_set_tag) { return set_status_field(function, status, &MPI_Status::MPI_TAG, tag); }
PLAIT_API(Status_get_error) { return get_status_field(function, status, &MPI_Status::MPI_ERROR, error); }
PLAIT_API(Status_set_error) { return set_status_field(function, status, &MPI_Status::MPI_ERROR, error); }

}  // namespace plait::api
