#include "api/lifetime.hpp"

#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "api/call_waiting.hpp"
#include "api/communicators.hpp"
#include "api/datatype_object.hpp"
#include "api/errors.hpp"
#include "api/objects/file.hpp"
#include "api/objects/meeting.hpp"
#include "api/objects/observation.hpp"
#include "api/objects/world.hpp"
#include "api/requests.hpp"
#include "runtime/crash_handler.hpp"
#include "runtime/launcher_link.hpp"

namespace plait::api {
namespace {

// The world model and each session are one use of the World. The mutex comes before any Guard, and protects
// all that this file changes.
struct Uses {
  std::mutex mutex;
  int count = 0;
  // Set while the thread levels of all uses allow calls from this thread alone.
  std::optional<std::thread::id> only_thread;
  pid_t exit_handler_owner = 0;  // while one is registered; a forked child inherits it
  bool has_exited = false;
  bool tools_have_threads = false;
};
constinit Uses uses;

void start_world(bool many_threads) {
  [[maybe_unused]] static const bool defined = [] {
    define_datatypes_and_operations();
    predefine<GroupObject>(MPI_GROUP_EMPTY, Group());
    return true;
  }();
  watch_for_crashes();
  World& world = World::start(many_threads || uses.tools_have_threads);
  set_rank_for_crashes(process.engine->job().rank());
  const Driver::Guard guard(*process.driver);
  world.runtime.publish_card();
  world.thread_level = many_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  world.file_errhandler = Ref(object<Errhandler>(MPI_ERRORS_RETURN, "errhandler"));
  world.runtime.set_loss_policy(world.loss_policy);
  shared_requests = {request_handle(hold_shared({})), request_handle(hold_shared(status_from_nobody))};
}

void resume_world() {
  Runtime& runtime = process.world->runtime;
  runtime.driver().admit_many_threads();
  const Driver::Guard guard(runtime.driver());
  runtime.resume();
  process.driver = &runtime.driver();
}

void count_use(int thread_level) {
  if (uses.count++ == 0) uses.only_thread = std::this_thread::get_id();
  if (thread_level > MPI_THREAD_FUNNELED || uses.only_thread != std::this_thread::get_id())
    uses.only_thread.reset();
}

void leave_job_at_exit() {
  if (uses.exit_handler_owner != getpid()) return;
  const std::unique_lock lock(uses.mutex, std::try_to_lock);
  if (!lock) return;
  uses.exit_handler_owner = 0;
  if (uses.count != 0) return;  // a handler that runs later may end them, and then registers this anew
  uses.has_exited = true;
  try {
    if (process.world != nullptr) World::finish_at_exit();
  } catch (const std::exception&) {
    process.driver = nullptr;  // the program has its results, and keeps its exit status
  }
  LauncherLink::close_at_exit();
}

// It is registered last, and so runs before the handlers of the libraries that transports use.
void await_exit() {
  if (uses.exit_handler_owner == 0 && std::atexit(leave_job_at_exit) == 0) uses.exit_handler_owner = getpid();
}

// Before the last use ends: whatever needs other processes, and belongs to no one session.
void settle(const char* function) {
  const Driver::Guard guard(*process.driver);
  CallWaiting waiting(function);
  finish_file_accesses(waiting);
  const Awaiting awaiting(function, nullptr, nullptr);
  process.world->settle();
}

void end_use(const char* function) {
  if (uses.count == 1) {
    settle(function);
    const Driver::Guard guard(*process.driver);
    const Awaiting awaiting(function, nullptr, nullptr);
    process.world->runtime.pause();
    process.driver = nullptr;
    await_exit();
  }
  --uses.count;
}

void define_communicator(MPI_Comm handle, Comm& comm, const char* name) {
  comm.name = name;
  predefine<Communicator>(handle, CommRef(comm), Ref(*find<Errhandler>(MPI_ERRORS_ARE_FATAL)));
}

void refuse_if_exited() {
  if (uses.has_exited) fail("this process is exiting, and has left its job already");
}

}  // namespace

// Only a session can have started the World before, and then it is for many threads.
void begin_world_model(int thread_level) {
  {
    const std::lock_guard lock(uses.mutex);
    refuse_if_exited();
    if (process.world == nullptr) {
      start_world(thread_level == MPI_THREAD_MULTIPLE);
    } else if (uses.count == 0) {
      resume_world();
    }
    count_use(thread_level);
  }
  World& world = *process.world;
  const Driver::Guard guard(*process.driver);
  const Awaiting awaiting("PMPI_Init", nullptr, nullptr);
  world.runtime.begin_world_model();
  world.thread_level = thread_level;
  world.main_thread = std::this_thread::get_id();
  define_communicator(MPI_COMM_WORLD, world.communicators.world(), "MPI_COMM_WORLD");
  define_communicator(MPI_COMM_SELF, world.communicators.self(), "MPI_COMM_SELF");
  start_insight(true);
  process.phase = Phase::running;
  if (CommRef parents = meet_parents(communicator_of(MPI_COMM_WORLD))) {
    parents->name = "MPI_COMM_PARENT";
    world.parent_id =
        abi::id_of<Kind::comm>(hand_out_communicator(std::move(parents), communicator_of(MPI_COMM_WORLD)));
  }
}

int begin_session(std::optional<int> thread_level) {
  const std::lock_guard lock(uses.mutex);
  refuse_if_exited();
  if (process.world == nullptr) {
    start_world(true);
    const Driver::Guard guard(*process.driver);
    start_insight(false);
  } else if (uses.count == 0) {
    resume_world();
  } else if (thread_level == MPI_THREAD_MULTIPLE && uses.only_thread == std::this_thread::get_id()) {
    process.driver->admit_many_threads();
  }
  process.world->runtime.expect_sessions();
  const int highest = process.driver->has_many_threads() ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED;
  const int provided = std::min(thread_level.value_or(highest), highest);
  count_use(provided);
  return provided;
}

bool admit_threads_of_tools() {
  const std::lock_guard lock(uses.mutex);
  if (process.world != nullptr) {
    Driver& driver = process.world->runtime.driver();
    const bool is_alone = uses.count == 0 || uses.only_thread == std::this_thread::get_id();
    if (!driver.has_many_threads() && !is_alone) return false;
    if (!driver.has_many_threads()) driver.admit_many_threads();
  }
  return uses.tools_have_threads = true;
}

void end_world_model() {
  constexpr const char* function = "PMPI_Finalize";
  std::unique_lock lock(uses.mutex);
  Runtime& runtime = process.world->runtime;
  if (uses.count == 1) settle(function);
  // Else the World may be about to end, and a first session must wait for the next.
  if (runtime.has_sessions()) lock.unlock();
  const Awaiting awaiting(function, nullptr, nullptr);
  bool must_stay = false;
  {
    const Driver::Guard guard(*process.driver);
    report_observations();
    runtime.meet_all_ranks();
    must_stay = runtime.must_stay();
    for (MPI_Comm handle : {MPI_COMM_SELF, MPI_COMM_WORLD})
      table_of(Kind::comm).retire(abi::id_of<Kind::comm>(handle));
    process.phase = Phase::finalized;
  }
  if (!lock) lock.lock();
  if (must_stay) return end_use(function);
  World::finish();
  uses.count = 0;
  if (LauncherLink::needs_closing()) await_exit();
}

void end_session() {
  const std::lock_guard lock(uses.mutex);
  end_use("PMPI_Session_finalize");
}

}  // namespace plait::api
