// The wrappers of the MPI functions that take a window.
#pragma once

#include "api/call_waiting.hpp"
#include "api/objects/window.hpp"

namespace plait::api {

[[gnu::always_inline]] inline WindowObject& window_of(MPI_Win win) {
  auto& window = object<WindowObject>(win, "win");
  if (!window.core) [[unlikely]]
    refuse_handle(Kind::window, "win", false);
  return window;
}

// As hot_call, with the window's error handler. The body takes the WindowObject and a Waiting.
template <class Body>
[[gnu::always_inline]] inline int window_call(const Call& call, MPI_Win win, const Body& body) {
  try {
    const EngineAccess access(call);
    CallWaiting waiting(call.function);
    body(window_of(win), waiting);
    return MPI_SUCCESS;
  } catch (...) {
    return handle_window_exception(call.function, win);
  }
}

template <class Body>
[[gnu::always_inline]] inline int window_call(const char* function, MPI_Win win, const Body& body) {
  return window_call(Call{function}, win, body);
}

}  // namespace plait::api
