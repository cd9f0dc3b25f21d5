#pragma once

#include <memory>

#include "runtime/bootstrap.hpp"

namespace plait {

// The process's one connection to its launcher. It outlives every Runtime, since a session may begin after
// MPI_Finalize. One thread at a time may use it.
class LauncherLink {
 public:
  // Joins the job the first time. Throws if that fails, or if the launcher was left for good.
  static LauncherLink& of_process(const Environment& environment);
  // For when the process exits with nothing open.
  static bool needs_closing();
  static void close_at_exit() noexcept;

  Bootstrap& bootstrap() const { return *bootstrap_; }

  // From here to `pause`, an exit is a failure.
  void resume();
  void pause();
  // For the end of a job without sessions. A launcher that cannot take a rank back must still hear
  // of the end in time, and the program may leave by _exit or exec. So this tells it now, unless the program
  // has a call of MPI_Session_init.
  void close_unless_needed();

 private:
  enum class State : std::uint8_t { joined, paused, closed };

  explicit LauncherLink(std::unique_ptr<Bootstrap> bootstrap) : bootstrap_(std::move(bootstrap)) {}
  void close();

  const std::unique_ptr<Bootstrap> bootstrap_;
  State state_ = State::joined;
};

}  // namespace plait
