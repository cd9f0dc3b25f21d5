// Probes, matched probes, and the receives of what they matched.
#include "api/datatype_object.hpp"
#include "api/objects/world.hpp"
#include "api/requests.hpp"
#include "api/routes.hpp"

namespace plait::api {
namespace {

struct MatchedMessage : Object {
  static constexpr Kind kind = Kind::message;
  explicit MatchedMessage(Message& message) : message(message) {}

  Message& message;
};

struct Probe {
  bool waits;
  bool matches;
  MPI_Message* message = nullptr;
};

// The record is made first, so that a want of memory loses no message.
MPI_Message claim(Message& message) {
  const auto matched = make_object<MatchedMessage>(message);
  process.engine->claim(message);
  return hand_out(*matched);
}

// Null while the message may yet come.
const Fault* obstacle_to(const Route& route, unsigned shortages_before) {
  const Engine& engine = *process.engine;
  const Context context = route.envelope.context;
  if (!engine.is_screening() && !engine.failures().has_news_since(shortages_before)) return nullptr;
  const Fault* fault = engine.closure_of(context);
  if (fault == nullptr) fault = engine.failures().obstacle(route.peer, context, shortages_before);
  if (fault != nullptr || route.peer != any_source) return fault;
  return process.world->collectives.acknowledgments().interruption_in(context);
}

bool look_for(const Route& route, const Probe& probe, MPI_Status* status) {
  Engine& engine = *process.engine;
  if (route.leads_nowhere()) {
    store_status(status_from_nobody, status);
    if (probe.matches) *probe.message = MPI_MESSAGE_NO_PROC;
    return true;
  }
  // The status is taken at once: another thread may receive the message before this one runs again.
  std::optional<Status> found;
  const Fault* obstacle = nullptr;
  const unsigned shortages = engine.failures().shortages();
  const auto is_settled = [&] {
    if (const Message* message = engine.probe(route.envelope)) found = message->status();
    return found || (obstacle = obstacle_to(route, shortages));
  };
  Message* message = nullptr;
  do {
    found.reset();
    if (probe.waits) {
      process.driver->wait_until(is_settled);
    } else if (engine.flush(); !is_settled()) {
      if (!process.driver->poll() || !is_settled()) return false;
    }
    if (!found) fail(obstacle->error_class(), "{}", obstacle->message());
  } while (probe.matches && (message = engine.probe(route.envelope)) == nullptr);
  store_status(probe.matches ? message->status() : *found, status);
  if (probe.matches) *probe.message = claim(*message);
  return true;
}

int probe_call(const Call& call, const Probe& probe, int* flag, MPI_Status* status) {
  return engine_call(call, [&] {
    const Route route = route_from(*communicator_of(call.comm).core, call.peer, call.tag);
    if (probe.matches) required(probe.message, "message") = MPI_MESSAGE_NULL;
    if (!probe.waits) required(flag, "flag");
    const bool found = look_for(route, probe, status);
    if (!probe.waits) *flag = found;
  });
}

// Null for MPI_MESSAGE_NO_PROC.
Request* receive_matched(const Call& call, void* address, MPI_Message* message) {
  const Buffer buffer = buffer_of(address, call.count, call.datatype);
  MPI_Message& handle = required(message, "message");
  if (handle == MPI_MESSAGE_NO_PROC) {
    handle = MPI_MESSAGE_NULL;
    return nullptr;
  }
  Request& receive =
      process.engine->receive_claimed(object<MatchedMessage>(handle, "message").message, buffer);
  free_handle<MatchedMessage>(handle, "message");
  return &receive;
}

int mrecv(const Call& call, void* address, MPI_Message* message, MPI_Status* status) {
  return engine_call(call, [&] {
    Request* receive = receive_matched(call, address, message);
    if (receive == nullptr) return store_status(status_from_nobody, status);
    wait_and_conclude(call, *receive, status);
  });
}

int imrecv(const Call& call, void* address, MPI_Message* message, MPI_Request* request) {
  return engine_call(call, [&] {
    MPI_Request& handle = required(request, "request");
    const Request* receive = receive_matched(call, address, message);
    handle = receive == nullptr ? shared_requests.receive_from_nobody : request_handle(*receive);
  });
}

}  // namespace

PLAIT_API(Probe) {
  return probe_call({function, comm, source, tag}, {.waits = true, .matches = false}, nullptr, status);
}

PLAIT_API(Iprobe) {
  return probe_call({function, comm, source, tag}, {.waits = false, .matches = false}, flag, status);
}

PLAIT_API(Mprobe) {
  return probe_call({function, comm, source, tag}, {.waits = true, .matches = true, .message = message},
                    nullptr, status);
}

PLAIT_API(Improbe) {
  return probe_call({function, comm, source, tag}, {.waits = false, .matches = true, .message = message},
                    flag, status);
}

PLAIT_API(Mrecv) {
  return mrecv({.function = function, .count = count, .datatype = datatype}, buf, message, status);
}

PLAIT_API(Imrecv) {
  return imrecv({.function = function, .count = count, .datatype = datatype}, buf, message, request);
}

}  // namespace plait::api
