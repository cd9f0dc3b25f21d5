#include "runtime/launcher_link.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "runtime/imports.hpp"
#include "runtime/memory_reserve.hpp"

namespace plait {
namespace {

LauncherLink* the_launcher_link = nullptr;  // never destroyed, since exit handlers use it

}  // namespace

LauncherLink& LauncherLink::of_process(const Environment& environment) {
  // How many descriptors a rank needs depends on its peers, rails and streams, none of which is known yet.
  raise_descriptor_limit();
  fill_memory_reserve();
  if (the_launcher_link == nullptr) the_launcher_link = new LauncherLink(join_job(environment));
  if (the_launcher_link->state_ == State::closed && !the_launcher_link->bootstrap_->can_rejoin()) {
    fail(
        "this process has left its launcher, which takes no rank back; begin one session before "
        "MPI_Finalize, or use Plait's mpirun");
  }
  return *the_launcher_link;
}

bool LauncherLink::needs_closing() {
  return the_launcher_link != nullptr && the_launcher_link->state_ != State::closed;
}

void LauncherLink::close_at_exit() noexcept {
  try {
    if (needs_closing()) the_launcher_link->close();
  } catch (const std::exception&) {
    return;  // the launcher has gone, so nobody is left to tell
  }
}

void LauncherLink::resume() {
  if (std::exchange(state_, State::joined) != State::joined) bootstrap_->rejoin();
}

void LauncherLink::pause() {
  if (!bootstrap_->can_rejoin()) return;
  bootstrap_->pause();
  state_ = State::paused;
}

void LauncherLink::close_unless_needed() {
  if (bootstrap_->can_rejoin() || !process_imports("MPI_Session_init")) close();
}

void LauncherLink::close() {
  state_ = State::closed;
  bootstrap_->finalize();
}

}  // namespace plait
