#include "api/objects/session.hpp"

#include "api/objects/process.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

// That of its communicator, whatever the kind of traffic.
Context base_context_of(const Request& request) {
  const Context context = request.envelope().context;
  return context - Context(traffic_of(context));
}

// An unmatched request that the program still holds is one that it has forgotten.
bool must_be_awaited(const Request& request) {
  if (request.done() || request.stage == RequestStage::external) return false;
  const bool is_unmatched = request.stage == RequestStage::posted || request.stage == RequestStage::announced;
  return (request.orphaned || !is_unmatched) && !process.world->runtime.is_gone(request.peer);
}

}  // namespace

void Session::note_end_of(const Comm& comm) {
  std::set<Context> in_use;
  process.engine->for_each_open_request([&](const Request& request) {
    const Context context = base_context_of(request);
    if (context == comm.context() || freed_in_use_.contains(context)) in_use.insert(context);
  });
  freed_in_use_ = std::move(in_use);
}

void Session::close() {
  std::set<Context> contexts = freed_in_use_;
  for_each_object<Communicator>([&](const Communicator& comm) {
    if (comm.session.get() == this) contexts.insert(comm.core->context());
  });
  const Pool<Request>& requests = process.engine->requests();
  std::uint32_t next = 0;
  process.driver->wait_until([&] {
    for (; next < requests.size(); ++next) {
      const Request& request = *requests.find(next);
      if (must_be_awaited(request) && contexts.contains(base_context_of(request))) return false;
    }
    return true;
  });
  send_buffer.reset();
  is_open_ = false;
}

}  // namespace plait::api
