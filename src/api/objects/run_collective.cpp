#include "api/objects/run_collective.hpp"

#include "api/objects/activity.hpp"
#include "api/objects/process.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

class CollectiveActivity : public Activity {
 public:
  CollectiveActivity(Communicator& comm, Life life) : Activity(Ref(comm), life) {}
  ~CollectiveActivity() override {
    if (request != nullptr) process.engine->release(*request);
  }

  bool is_done() const override { return request->done(); }
  std::array<const Request*, 2> parts() const override { return {request}; }
  Outcome outcome() override {
    if (request->status.error == ErrorClass::success) return {};
    return {{.error = request->status.error},
            Failure{.message = std::string(coll::Collectives::failure_of(*request))}};
  }
  void start() override { process.world->collectives.restart(*request); }
  void cancel() override { fail(ErrorClass::request, "a collective cannot be cancelled"); }

  Request* request = nullptr;
};

// All that can fail comes before `begin`: a call that returns an error must not go on.
template <class Begin>
Request* hold_collective(Communicator& comm, Activity::Life life, const Begin& begin) {
  auto activity = std::make_unique<CollectiveActivity>(comm, life);
  Request*& collective = activity->request;
  Request& holder = hold(std::move(activity));
  try {
    collective = &begin();
  } catch (...) {
    process.engine->release(holder);
    throw;
  }
  return &holder;
}

}  // namespace

void decline_for_want_of_memory(Comm& comm, coll::Form form) {
  process.world->collectives.decline(comm, form, Fault::out_of_memory());
}

template <class... Parameters>
Request* launch(coll::Form form, Communicator& comm, coll::Task (*function)(coll::Call&, Parameters...),
                std::type_identity_t<Parameters>... arguments) {
  coll::Collectives& collectives = process.world->collectives;
  if (form == coll::Form::blocking) {
    collectives.run(*process.driver, *comm.core, comm.on_failure(), function, arguments...);
    return nullptr;
  }
  if (form == coll::Form::nonblocking) {
    return hold_collective(comm, Activity::Life::single_use, [&]() -> Request& {
      return collectives.start(*comm.core, function, arguments...);
    });
  }
  return hold_collective(comm, Activity::Life::persistent, [&]() -> Request& {
    return collectives.prepare(*comm.core, function, arguments...);
  });
}

using coll::Blocks, coll::OwnBlock, coll::Reduction;

template Request* launch(coll::Form, Communicator&, coll::Task (*)(coll::Call&));
// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration
#define PLAIT_LAUNCH(...) \
  template Request* launch(coll::Form, Communicator&, coll::Task (*)(coll::Call&, __VA_ARGS__), __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
PLAIT_LAUNCH(const CommRef&);
PLAIT_LAUNCH(const Buffer&, int);
PLAIT_LAUNCH(const Buffer&, const Blocks&);
PLAIT_LAUNCH(const OwnBlock&, const Blocks&);
PLAIT_LAUNCH(const OwnBlock&, const Blocks&, int);
PLAIT_LAUNCH(const Blocks&, const OwnBlock&, int);
PLAIT_LAUNCH(const Blocks&, const Blocks&);
PLAIT_LAUNCH(const Reduction&);
PLAIT_LAUNCH(const Reduction&, int);
PLAIT_LAUNCH(const Reduction&, const std::vector<Count>&);
#undef PLAIT_LAUNCH

}  // namespace plait::api
