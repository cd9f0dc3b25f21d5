// The one place that sees every call which uses the engine, and that reads a waiting call's handles.
#include "api/datatype_object.hpp"
#include "api/objects/observation.hpp"
#include "api/objects/world.hpp"
#include "api/requests.hpp"
#include "api/routes.hpp"
#include "collectives/waiting.hpp"

namespace plait::api {
namespace {

bool is_probe(std::string_view function) {
  return function.ends_with("Probe") || function.ends_with("probe");
}

// Such as MPI_Buffer_detach, MPI_Comm_flush_buffer and MPI_Session_finalize.
bool drains_send_buffer(std::string_view function) {
  return function.find("Buffer_") != function.npos || function.find("_buffer") != function.npos ||
         function.ends_with("Session_finalize");
}

class Inspector final : public insight::CallInspector {
 public:
  Token current_call() const override {
    return {innermost_awaiting != nullptr ? innermost_awaiting->function : nullptr, innermost_awaiting};
  }

  insight::Wanted wanted_by(Token token) const override {
    const auto& awaiting = *static_cast<const Awaiting*>(token.call);
    const std::string_view function = awaiting.function;
    insight::Wanted wanted;
    for (const Request* request : awaiting.requests) {
      if (request != nullptr) wanted.requests.push_back(request);
    }
    for (MPI_Request handle : awaiting.handles) {
      if (const Request* request = find_request(handle)) add_wanted(*request, wanted);
    }
    wanted.needs_all = !function.ends_with("Waitany") && !function.ends_with("Waitsome");
    if (awaiting.cause != nullptr) {
      coll::WaitCause cause = (*awaiting.cause)();
      wanted.others = std::move(cause.awaited);
      if (cause.collective != nullptr) wanted.collectives.push_back(cause.collective);
    }
    if (awaiting.call == nullptr) return wanted;

    const Call& call = *awaiting.call;
    const Communicator* communicator = find<Communicator>(call.comm);
    if (drains_send_buffer(function)) {
      add_orphans(wanted);
    } else if (is_probe(function)) {
      const auto [peer, envelope] = route_from(*communicator->core, call.peer, call.tag);
      wanted.others.push_back({.peer = peer, .tag = envelope.tag, .context = envelope.context});
    } else if (communicator != nullptr) {
      wanted.collectives.push_back(communicator->core.get());
      if (call.peer >= 0 && call.tag == MPI_UNDEFINED) wanted.root = call.peer;
    }
    return wanted;
  }
};

constinit const Inspector inspector;

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local const Awaiting* innermost_awaiting = nullptr;

void start_insight(bool for_world_model) { begin_observation(inspector, for_world_model); }

// Out of line, since the stack pointer is to be its caller's.
[[gnu::noinline]] void call_began(const char* function, int peer, int tag, Count count,
                                  MPI_Datatype datatype) {
  const Datatype* type = count > 0 ? find<Datatype>(datatype) : nullptr;
  const std::size_t bytes = type != nullptr ? std::size_t(count) * type->layout->size() : 0;
  const auto* stack = static_cast<insight::CallSites::StackPointer>(__builtin_dwarf_cfa());
  if (datatype == MPI_PACKED) [[unlikely]]
    return call_timer->begin_rare(function, stack, bytes, peer, tag, true);
  call_timer->begin(function, stack, bytes, peer, tag);
}

void call_ended() {
  unless_out_of_memory([] { call_timer->end(); });
}

}  // namespace plait::api
