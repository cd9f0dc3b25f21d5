#pragma once

#include <list>
#include <mutex>

#include "api/objects/control_variables.hpp"
#include "api/objects/performance_variables.hpp"

namespace plait::api {

// The state of MPI_T, which stands apart from MPI_Init and the sessions. Its mutex comes before any Guard.
struct ToolInterface {
  // What lasts from the first MPI_T_init_thread to the last MPI_T_finalize.
  struct Open {
    int thread_level;
    PerformanceVariables performance;
    std::list<ControlHandle> control_handles{};
    int initializations = 0;
  };

  // Outside any Guard: after a World has begun, and with null before it ends.
  void change_runtime(Runtime* next) noexcept;
  // With the mutex. Until MPI runs, they are those that it would read.
  Settings settings() const;

  std::mutex mutex;
  Runtime* runtime = nullptr;
  Open* open = nullptr;  // not destroyed at exit, since a tool's own destructors may come later
};

[[gnu::visibility("hidden")]] extern constinit ToolInterface tool_interface;

}  // namespace plait::api
