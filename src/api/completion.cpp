// Every wait and test.
#include "api/errors.hpp"
#include "api/requests.hpp"

namespace plait::api {
namespace {

// The MPI_Request_get_status functions only look, and leave the requests as they are.
enum class Manner : std::uint8_t { wait, test, look };

using Handles = std::span<MPI_Request>;

Handles handles_of(const MPI_Request* requests, int count) {
  return array_of(const_cast<MPI_Request*>(requests), checked_count(count), "array_of_requests");
}

MPI_Status* status_at(MPI_Status* statuses, std::size_t index) {
  return is_ignored(statuses) ? MPI_STATUS_IGNORE : statuses + index;
}

void store_empty_status(MPI_Status* status) {
  store_status({}, status);
  if (!is_ignored(status)) status->MPI_ERROR = MPI_SUCCESS;
}

// Null for MPI_REQUEST_NULL and for a persistent request that is not started.
Request* active_request(MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) return nullptr;
  Request& request = request_of(handle);
  return is_active(request) ? &request : nullptr;
}

// Gives a single-use activity back on every way out.
class Concluding {
 public:
  Concluding(Request& request, MPI_Request& handle) : request_(request), activity_(*activity_of(request)) {
    if (activity_.life != Activity::Life::persistent) handle = MPI_REQUEST_NULL;
  }
  ~Concluding() {
    if (activity_.life == Activity::Life::persistent) activity_.is_active = false;
    if (activity_.life == Activity::Life::single_use) process.engine->release(request_);
  }

 private:
  Request& request_;
  Activity& activity_;
};

void look_at(const Request& request, MPI_Status* status) {
  if (Activity* activity = activity_of(request))
    return report(activity->outcome(), activity->comm.get(), status);
  const bool failed = request.status.error != ErrorClass::success;
  report(outcome_of(request), failed ? communicator_with(request.envelope().context) : nullptr, status);
}

// For a request that is complete; null gives the empty status.
void finish(Manner manner, Request* request, MPI_Request& handle, MPI_Status* status) {
  if (request == nullptr) return store_empty_status(status);
  if (manner == Manner::look) return look_at(*request, status);
  Activity* activity = activity_of(*request);
  if (activity == nullptr) {
    handle = MPI_REQUEST_NULL;
    return conclude(*request, status);
  }
  const Concluding concluding(*request, handle);
  const Outcome outcome = activity->outcome();
  activity->conclude();
  report(outcome, activity->comm.get(), status);
}

// Returns whether the condition holds now.
template <class Condition>
bool await(Manner manner, const Condition& holds) {
  if (manner == Manner::wait) {
    process.driver->wait_until(holds);
    return true;
  }
  process.engine->flush();
  if (holds()) return true;
  return process.driver->poll() && holds();
}

bool complete_one(Manner manner, MPI_Request& handle, MPI_Status* status) {
  Request* request = active_request(handle);
  if (!await(manner, [request] { return request == nullptr || is_complete(*request); })) return false;
  finish(manner, request, handle, status);
  return true;
}

// The caller has flushed.
[[gnu::always_inline]] inline void wait_for_one(MPI_Request& handle, MPI_Status* status) {
  if (handle == shared_requests.completed_send) {
    handle = MPI_REQUEST_NULL;
    return store_status({}, status);
  }
  Request* request = find_request(handle);
  if (request == nullptr || activity_of(*request) != nullptr) [[unlikely]] {
    complete_one(Manner::wait, handle, status);
    return;
  }
  if (!request->done()) process.driver->wait_until([request] { return request->done(); });
  handle = MPI_REQUEST_NULL;
  conclude(*request, status);
}

// Calls `complete(index)` for each of `count` statuses. One failure does not stop the others, unless it is
// going to end the job; they all get their MPI_ERROR then, and the call fails with MPI_ERR_IN_STATUS.
[[gnu::cold]] void go_on_after_failure(std::size_t failed, std::size_t count, MPI_Status* statuses,
                                       const std::function<void(std::size_t)>& complete) {
  Failure first = current_failure();
  if (is_fatal(first)) throw Failure(first);
  for (std::size_t index = 0; index < count; ++index) {
    int code = index == failed ? first.code : MPI_SUCCESS;
    try {
      if (index > failed) complete(index);
    } catch (...) {
      code = current_failure().code;
    }
    if (!is_ignored(statuses)) statuses[index].MPI_ERROR = code;
  }
  first.code = MPI_ERR_IN_STATUS;
  throw Failure(first);
}

template <class Complete>
[[gnu::always_inline]] inline void complete_each(std::size_t count, MPI_Status* statuses,
                                                 const Complete& complete) {
  for (std::size_t index = 0; index < count; ++index) {
    try {
      complete(index);
    } catch (...) {
      go_on_after_failure(index, count, statuses, complete);
    }
  }
}

// Checks every handle, so that the conditions below need not.
bool has_active(Handles handles) {
  bool found = false;
  for (MPI_Request handle : handles) found |= active_request(handle) != nullptr;
  return found;
}

bool is_ready(MPI_Request handle) {
  const Request* request = find_request(handle);
  return request != nullptr && is_active(*request) && is_complete(*request);
}

bool complete_all(Manner manner, Handles handles, MPI_Status* statuses) {
  std::size_t next = 0;
  const auto are_complete = [&] {
    for (; next < handles.size(); ++next) {
      const Request* request = active_request(handles[next]);
      if (request != nullptr && !is_complete(*request)) return false;
    }
    return true;
  };
  if (!await(manner, are_complete)) return false;
  complete_each(handles.size(), statuses, [&](std::size_t index) {
    finish(manner, active_request(handles[index]), handles[index], status_at(statuses, index));
  });
  return true;
}

void complete_any(Manner manner, Handles handles, int& which, int& flag, MPI_Status* status) {
  which = MPI_UNDEFINED;
  flag = true;
  if (!has_active(handles)) {
    process.engine->flush();
    return store_empty_status(status);
  }
  flag = await(manner, [&] {
    for (std::size_t index = 0; index < handles.size(); ++index) {
      if (!is_ready(handles[index])) continue;
      which = int(index);
      return true;
    }
    return false;
  });
  if (flag) finish(manner, find_request(handles[which]), handles[which], status);
}

void complete_some(Manner manner, Handles handles, int& outcount, int* indices, MPI_Status* statuses) {
  const std::span ready = array_of(indices, Count(handles.size()), "array_of_indices");
  outcount = MPI_UNDEFINED;
  process.engine->flush();
  if (!has_active(handles)) return;
  // Even if some are ready: a server that calls this in a loop must not starve a client.
  process.engine->progress();
  await(manner, [&] {
    outcount = 0;
    for (std::size_t index = 0; index < handles.size(); ++index) {
      if (is_ready(handles[index])) ready[outcount++] = int(index);
    }
    return outcount != 0;
  });
  complete_each(outcount, statuses, [&](std::size_t index) {
    MPI_Request& handle = handles[ready[index]];
    finish(manner, active_request(handle), handle, status_at(statuses, index));
  });
}

// Programs call the tests in their innermost loops, and mostly in vain. This settles that case, if every
// request is null or a plain send or receive.
[[gnu::always_inline]] inline bool is_test_in_vain(const char* function, Handles handles) {
  bool is_any_pending = false;
  for (MPI_Request handle : handles) {
    if (handle == MPI_REQUEST_NULL) continue;
    const Request* request = find_request(handle);
    if (request == nullptr || activity_of(*request) != nullptr || request->done()) return false;
    is_any_pending = true;
  }
  if (!is_any_pending) return false;
  const Awaiting awaiting(function, handles);
  process.engine->flush();
  return !process.driver->poll();
}

int all_call(const char* function, Manner manner, int count, const MPI_Request* requests, int* flag,
             MPI_Status* statuses) {
  return engine_call({function}, [&] {
    int& are_complete = required(flag, "flag");
    are_complete = true;  // also if one of them has failed
    const Handles handles = handles_of(requests, count);
    const Awaiting awaiting(function, handles);
    are_complete = complete_all(manner, handles, statuses);
  });
}

[[gnu::always_inline]] inline int any_call(const char* function, Manner manner, int count,
                                           const MPI_Request* requests, int* which, int* flag,
                                           MPI_Status* status) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    const Handles handles = handles_of(requests, count);
    required(which, "index") = MPI_UNDEFINED;
    required(flag, "flag") = false;
    if (manner == Manner::test && is_test_in_vain(function, handles)) return;
    const Awaiting awaiting(function, handles);
    complete_any(manner, handles, *which, *flag, status);
  });
}

int some_call(const char* function, Manner manner, int count, const MPI_Request* requests, int* outcount,
              int* indices, MPI_Status* statuses) {
  return engine_call({function}, [&] {
    const Handles handles = handles_of(requests, count);
    const Awaiting awaiting(function, handles);
    complete_some(manner, handles, required(outcount, "outcount"), indices, statuses);
  });
}

[[gnu::always_inline]] inline int one_call(const char* function, Manner manner, MPI_Request* request,
                                           int* flag, MPI_Status* status) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    const Handles handles(&required(request, "request"), 1);
    int& is_done = required(flag, "flag");
    is_done = !is_test_in_vain(function, handles);  // also if it has failed
    if (!is_done) return;
    const Awaiting awaiting(function, handles);
    is_done = complete_one(manner, *request, status);
  });
}

}  // namespace

PLAIT_API(Wait) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    const Awaiting awaiting(function, {&required(request, "request"), 1});
    process.engine->flush();
    wait_for_one(*request, status);
  });
}

PLAIT_API(Waitall) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    const Handles handles = handles_of(array_of_requests, count);
    const Awaiting awaiting(function, handles);
    process.engine->flush();
    complete_each(handles.size(), array_of_statuses, [=](std::size_t index) PLAIT_INLINE {
      wait_for_one(handles[index], status_at(array_of_statuses, index));
    });
  });
}

PLAIT_API(Waitany) {
  int flag = 0;
  return any_call(function, Manner::wait, count, array_of_requests, index, &flag, status);
}

PLAIT_API(Waitsome) {
  return some_call(function, Manner::wait, incount, array_of_requests, outcount, array_of_indices,
                   array_of_statuses);
}

PLAIT_API(Test) { return one_call(function, Manner::test, request, flag, status); }

PLAIT_API(Testall) {
  return all_call(function, Manner::test, count, array_of_requests, flag, array_of_statuses);
}

PLAIT_API(Testany) { return any_call(function, Manner::test, count, array_of_requests, index, flag, status); }

PLAIT_API(Testsome) {
  return some_call(function, Manner::test, incount, array_of_requests, outcount, array_of_indices,
                   array_of_statuses);
}

PLAIT_API(Request_get_status) { return one_call(function, Manner::look, &request, flag, status); }

PLAIT_API(Request_get_status_all) {
  return all_call(function, Manner::look, count, array_of_requests, flag, array_of_statuses);
}

PLAIT_API(Request_get_status_any) {
  return any_call(function, Manner::look, count, array_of_requests, index, flag, status);
}

PLAIT_API(Request_get_status_some) {
  return some_call(function, Manner::look, incount, array_of_requests, outcount, array_of_indices,
                   array_of_statuses);
}

}  // namespace plait::api
