// The wrappers of the MPI functions that use the engine.
#pragma once

#include "api/awaiting.hpp"
#include "api/entry.hpp"
#include "runtime/driver.hpp"

// For the body of a hot_call, which the compiler would find too large to expand.
#define PLAIT_INLINE __attribute__((always_inline))

namespace plait::api {

// A call as the program made it, unchecked. Only observers read more than the first two fields.
struct Call {
  const char* function;  // the entry point's __func__, as in "PMPI_Send"
  MPI_Comm comm = MPI_COMM_NULL;
  int peer = MPI_UNDEFINED;  // the destination, source or root
  int tag = MPI_UNDEFINED;
  Count count = 0;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
};

// For MPI_Init, and for a session that comes before it. Inside a Guard.
void start_insight(bool for_world_model);
// These bracket the body of a call, inside its Guard. The fields come one by one, which keeps the Call out of
// memory.
void call_began(const char* function, int peer, int tag, Count count, MPI_Datatype datatype);
void call_ended();

// One call's hold on the engine.
class EngineAccess {
 public:
  [[gnu::always_inline]] explicit EngineAccess(const Call& call) : guard_(running_driver()) {
    if (process.is_observed) [[unlikely]]
      call_began(call.function, call.peer, call.tag, call.count, call.datatype);
  }
  [[gnu::always_inline]] ~EngineAccess() {
    if (process.is_timing) [[unlikely]]
      call_ended();
  }

 private:
  static Driver& running_driver() {
    if (process.driver == nullptr) [[unlikely]]
      refuse_outside_init_and_finalize();
    return *process.driver;
  }

  Driver::Guard guard_;
};

// Runs the body as the engine's owner. The error handler runs after that has ended.
int engine_call(const Call& call, FunctionRef<void> body);

// The same, expanded in place, for the few calls on which the message rate depends.
template <class Body>
[[gnu::always_inline]] inline int hot_call(const Call& call, const Body& body) {
  try {
    const EngineAccess access(call);
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return handle_exception(call.function, call.comm);
  }
}

}  // namespace plait::api
