#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "base/wait_report.hpp"
#include "collectives/collectives.hpp"

namespace plait::coll {

// What a wait is for, should a profile or a hang report ask.
struct WaitCause {
  std::vector<Awaited> awaited;
  const Comm* collective = nullptr;
};

// How one call waits. The runtime supplies the real thing, and the simulator its own. Other threads may use
// the engine during either function.
class Waiting {
 public:
  // Progresses until `done`, which must not throw.
  virtual void wait_until(FunctionRef<bool> done, FunctionRef<WaitCause> cause) = 0;
  // One round of progress.
  virtual void poll() = 0;

 protected:
  ~Waiting() = default;
};

// Runs blocking collectives on one communicator, for one call.
struct BlockingCollectives {
  template <class... Parameters>
  void run(Collectives::Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) {
    const std::uint64_t calls_before = comm.collectives_made.total();
    try {
      collectives.run(*this, comm, on_failure, function, arguments...);
    } catch (const Error& error) {
      // A coroutine that finds no memory for its frame has not taken its turn, and the others would wait.
      if (error.error_class() == ErrorClass::no_mem && comm.collectives_made.total() == calls_before)
        collectives.decline(comm, Form::blocking, Fault::out_of_memory());
      throw;
    }
  }

  // The same without shared memory, which takes longer to set up than a few collectives save. All
  // that are run so share one tag: a rank that fails in one step then fails the later ones everywhere, and
  // all ranks have counted one call.
  template <auto function, class... Arguments>
  void run_by_messages(const Arguments&... arguments) {
    run(by_messages<function, Arguments...>, &tag_of_steps, arguments...);
  }

  void wait_until(FunctionRef<bool> done) {
    waiting.wait_until(done, [this] { return WaitCause{.collective = &comm}; });
  }

  Collectives& collectives;
  Waiting& waiting;
  Comm& comm;
  OnFailure on_failure;
  int tag_of_steps = any_tag;

 private:
  template <auto function, class... Arguments>
  static Task by_messages(Call& call, int* tag, const Arguments&... arguments) {
    call.may_share_memory = false;
    call.tag = *tag;
    Task task = function(call, arguments...);
    *tag = call.tag;
    return task;
  }
};

}  // namespace plait::coll
