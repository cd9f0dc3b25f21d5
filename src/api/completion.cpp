// Every wait and test.
#include "api/completion_watch.hpp"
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

// Whether a wait for it is over.
bool is_settled(const Request& request) { return is_complete(request) || is_interrupted(request); }

// The request stays as it is, and may still find its message.
[[gnu::cold]] void report_interruption(const Request& request, MPI_Status* status) {
  const Activity* activity = activity_of(request);
  Communicator* comm =
      activity != nullptr ? activity->comm.get() : communicator_with(request.envelope().context);
  const Fault* failure = interruption_of(request);
  const std::string message =
      fmt::format("the receive from MPI_ANY_SOURCE stays posted, and goes on after MPIX_Comm_ack_failed: {}",
                  failure != nullptr ? failure->message() : "a rank has failed");
  process.engine->progress();  // a loop of tests has no other
  report({{.error = ErrorClass::process_failed_pending}, Failure{.message = message}}, comm, status);
}

// For a request that is settled; null gives the empty status.
void finish(Manner manner, Request* request, MPI_Request& handle, MPI_Status* status) {
  if (request == nullptr) return store_empty_status(status);
  if (!is_complete(*request)) return report_interruption(*request, status);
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

// The flag is also set for a request that has failed.
void complete_one(Manner manner, MPI_Request& handle, int& flag, MPI_Status* status) {
  Request* request = active_request(handle);
  const bool is_over = await(manner, [request] { return request == nullptr || is_settled(*request); });
  flag = is_over && (request == nullptr || is_complete(*request));
  if (is_over) finish(manner, request, handle, status);
}

// The caller has flushed.
[[gnu::always_inline]] inline void wait_for_one(MPI_Request& handle, MPI_Status* status) {
  if (handle == shared_requests.completed_send) {
    handle = MPI_REQUEST_NULL;
    return store_status({}, status);
  }
  Request* request = find_request(handle);
  if (request == nullptr || activity_of(*request) != nullptr) [[unlikely]] {
    int flag = 0;
    return complete_one(Manner::wait, handle, flag, status);
  }
  if (!request->done()) {
    process.driver->wait_until([request] { return request->done() || is_interrupted(*request); });
    if (!request->done()) [[unlikely]]
      return report_interruption(*request, status);
  }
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

bool has_interruption(MPI_Request handle) {
  const Request* request = find_request(handle);
  return request != nullptr && is_interrupted(*request);
}

// The index of the first that has one, or MPI_UNDEFINED.
int first_interrupted(Handles handles) {
  const auto first =
      process.engine->is_screening() ? std::ranges::find_if(handles, has_interruption) : handles.end();
  return first != handles.end() ? int(first - handles.begin()) : MPI_UNDEFINED;
}

// Another thread may have to evaluate the condition of this one's wait, so that must not scan a long array.
// The caller's own scan follows, which also does the waiting if there is no memory for this.
void await_one_of_many(Handles handles) {
  constexpr std::size_t most_to_scan = 8;
  if (handles.size() <= most_to_scan || !process.driver->has_many_threads()) return;
  if (std::ranges::any_of(handles, is_ready) || first_interrupted(handles) != MPI_UNDEFINED) return;
  unless_out_of_memory([&] {
    CompletionWatch watch;
    for (MPI_Request handle : handles) {
      if (const Request* request = active_request(handle)) watch.add(*request);
    }
    process.driver->wait_until([&, setbacks = process.engine->setbacks()] {
      return watch.has_seen_one() || process.engine->setbacks() != setbacks;
    });
  });
}

bool has_met_death(MPI_Request handle) {
  const Request* request = find_request(handle);
  if (request == nullptr) return false;
  const auto has_failed = [](const Request* part) {
    return part != nullptr && part->done() &&
           (part->status.error == ErrorClass::process_failed || part->status.error == ErrorClass::revoked);
  };
  const Activity* activity = activity_of(*request);
  if (activity == nullptr) return has_failed(request) || is_interrupted(*request);
  return activity->is_active && (activity->is_done() ? std::ranges::any_of(activity->parts(), has_failed)
                                                     : is_interrupted(*request));
}

// Concludes the requests that are settled, and leaves the others with MPI_ERR_PENDING.
[[noreturn, gnu::cold]] void report_death(Manner manner, Handles handles, MPI_Status* statuses) {
  std::optional<Failure> first;
  for (std::size_t index = 0; index < handles.size(); ++index) {
    Request* request = active_request(handles[index]);
    int code = request == nullptr || is_settled(*request) ? MPI_SUCCESS : MPI_ERR_PENDING;
    try {
      if (code == MPI_SUCCESS) finish(manner, request, handles[index], status_at(statuses, index));
    } catch (...) {
      code = current_failure().code;
      if (!first) first = current_failure();
    }
    if (!is_ignored(statuses)) statuses[index].MPI_ERROR = code;
  }
  if (!first) first = Failure{.code = MPI_ERR_PENDING, .message = "a rank has failed"};
  if (!is_fatal(*first)) first->code = MPI_ERR_IN_STATUS;
  throw Failure(*first);
}

// Where deaths are survived, MPI_Waitall ends at the first request that meets one, since the program may have
// to revoke the communicator before the others can end.
[[gnu::noinline]] void await_all_or_a_death(Handles handles, MPI_Status* statuses) {
  if (!has_active(handles)) return;
  const auto is_open = [](MPI_Request handle) {
    const Request* request = find_request(handle);
    return request != nullptr && !is_complete(*request);
  };
  auto next = handles.begin();
  std::uint64_t setbacks = 0;
  process.driver->wait_until([&] {
    next = std::find_if(next, handles.end(), is_open);
    const bool has_news = setbacks != process.engine->setbacks();
    setbacks = process.engine->setbacks();
    return next == handles.end() || (has_news && std::ranges::any_of(handles, has_met_death));
  });
  if (next != handles.end()) report_death(Manner::wait, handles, statuses);
}

// The flag is also set if one of them has failed.
void complete_all(Manner manner, Handles handles, int& flag, MPI_Status* statuses) {
  std::size_t next = 0;
  const auto are_complete = [&] {
    for (; next < handles.size(); ++next) {
      const Request* request = active_request(handles[next]);
      if (request != nullptr && !is_complete(*request)) return false;
    }
    return true;
  };
  flag = await(manner, are_complete);
  if (!flag) {
    if (first_interrupted(handles) != MPI_UNDEFINED) report_death(manner, handles, statuses);
    return;
  }
  complete_each(handles.size(), statuses, [&](std::size_t index) {
    finish(manner, active_request(handles[index]), handles[index], status_at(statuses, index));
  });
}

void complete_any(Manner manner, Handles handles, int& which, int& flag, MPI_Status* status) {
  which = MPI_UNDEFINED;
  flag = true;
  if (!has_active(handles)) {
    process.engine->flush();
    return store_empty_status(status);
  }
  if (manner == Manner::wait) await_one_of_many(handles);
  flag = await(manner, [&] {
    for (std::size_t index = 0; index < handles.size(); ++index) {
      if (!is_ready(handles[index])) continue;
      which = int(index);
      return true;
    }
    return (which = first_interrupted(handles)) != MPI_UNDEFINED;
  });
  if (!flag) return;
  flag = is_ready(handles[which]);
  finish(manner, find_request(handles[which]), handles[which], status);
}

void complete_some(Manner manner, Handles handles, int& outcount, std::span<int> ready,
                   MPI_Status* statuses) {
  outcount = MPI_UNDEFINED;
  process.engine->flush();
  if (!has_active(handles)) return;
  const auto list_ready = [&] {
    outcount = 0;
    for (std::size_t index = 0; index < handles.size(); ++index) {
      if (is_ready(handles[index]) || has_interruption(handles[index])) ready[outcount++] = int(index);
    }
    return outcount != 0;
  };
  // It polls even if some are ready: a server that calls this in a loop must not starve a client.
  if (manner == Manner::wait) {
    process.engine->progress();
    await_one_of_many(handles);
    process.driver->wait_until(list_ready);
  } else {
    process.driver->poll();
    list_ready();
  }
  complete_each(outcount, statuses, [&](std::size_t index) {
    MPI_Request& handle = handles[ready[index]];
    finish(manner, active_request(handle), handle, status_at(statuses, index));
  });
}

[[gnu::always_inline]] inline bool is_open_transfer(MPI_Request handle) {
  const Request* request = find_request(handle);
  return __builtin_expect(request != nullptr && activity_of(*request) == nullptr && !request->done(), true);
}

// Whether there is a request, and each is an open send or receive.
[[gnu::always_inline]] inline bool are_open_transfers(Handles handles) {
  if (handles.size() == 1) return is_open_transfer(handles[0]);
  bool has_request = false;
  for (MPI_Request handle : handles) {
    if (handle == MPI_REQUEST_NULL) continue;
    if (!is_open_transfer(handle)) [[unlikely]]
      return false;
    has_request = true;
  }
  return has_request;
}

[[gnu::always_inline]] inline bool begins_with_open_transfer(Handles handles) {
  for (MPI_Request handle : handles) {
    if (handle != MPI_REQUEST_NULL) return is_open_transfer(handle);
  }
  return false;
}

// Programs call the tests in their innermost loops, and mostly in vain. This settles that case, for a test
// that cannot succeed unless something moves.
[[gnu::always_inline]] inline bool polls_in_vain() {
  if (!process.driver->is_in_quick_loop()) [[unlikely]]
    return false;
  process.engine->flush();
  return !process.driver->poll_in_quick_loop();
}

// The rest of a call, out of the way of that case.
template <class Rest>
[[gnu::noinline]] void go_on(const char* function, Handles handles, const Rest& rest) {
  const Awaiting awaiting(function, handles);
  rest();
}

[[gnu::always_inline]] inline int all_call(const char* function, Manner manner, int count,
                                           const MPI_Request* requests, int* flag, MPI_Status* statuses) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    required(flag, "flag") = false;
    const Handles handles = handles_of(requests, count);
    if (begins_with_open_transfer(handles) && polls_in_vain()) [[likely]]
      return;
    go_on(function, handles, [=] { complete_all(manner, handles, *flag, statuses); });
  });
}

[[gnu::always_inline]] inline int any_call(const char* function, Manner manner, int count,
                                           const MPI_Request* requests, int* which, int* flag,
                                           MPI_Status* status) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    const Handles handles = handles_of(requests, count);
    required(which, "index") = MPI_UNDEFINED;
    required(flag, "flag") = false;
    if (manner != Manner::wait && are_open_transfers(handles) && polls_in_vain()) [[likely]]
      return;
    go_on(function, handles, [=] { complete_any(manner, handles, *which, *flag, status); });
  });
}

[[gnu::always_inline]] inline int some_call(const char* function, Manner manner, int count,
                                            const MPI_Request* requests, int* outcount, int* indices,
                                            MPI_Status* statuses) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    const Handles handles = handles_of(requests, count);
    required(outcount, "outcount") = 0;
    const std::span ready = array_of(indices, Count(handles.size()), "array_of_indices");
    if (manner != Manner::wait && are_open_transfers(handles) && polls_in_vain()) [[likely]]
      return;
    go_on(function, handles, [=] { complete_some(manner, handles, *outcount, ready, statuses); });
  });
}

[[gnu::always_inline]] inline int one_call(const char* function, Manner manner, MPI_Request* request,
                                           int* flag, MPI_Status* status) {
  return hot_call({function}, [=]() PLAIT_INLINE {
    MPI_Request handle = required(request, "request");
    required(flag, "flag") = false;
    if (is_open_transfer(handle) && polls_in_vain()) [[likely]]
      return;
    go_on(function, {request, 1}, [=] { complete_one(manner, *request, *flag, status); });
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
    if (process.engine->failures().survives_deaths()) [[unlikely]]
      await_all_or_a_death(handles, array_of_statuses);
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
