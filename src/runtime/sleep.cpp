#include "runtime/sleep.hpp"

#include <sys/eventfd.h>

#include "runtime/membarrier.hpp"

namespace plait {

Sleep::Sleep() : interruption_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an event descriptor")) {
  watched_.reserve(8);
}

void Sleep::reset(Duration longest) {
  longest_ = longest;
  watched_.clear();
  watch(interruption_.get(), POLLIN);
}

void Sleep::watch(int descriptor, short poll_events) {
  try {
    watched_.push_back({.fd = descriptor, .events = poll_events});
  } catch (const std::bad_alloc&) {
    wake_after(std::chrono::milliseconds(1));
  }
}

void Sleep::wake_after(std::chrono::nanoseconds delay) {
  longest_ = std::clamp<Duration>(delay, {}, longest_);
}

bool Sleep::prepare(Engine& engine, bool fence_for_peers) {
  if (!engine.arm(*this)) return false;
  if (fence_for_peers) fence_all_processes();
  return !engine.progress();
}

void Sleep::sleep() {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(longest_);
  const timespec timeout{seconds.count(), (longest_ - seconds).count()};
  if (ppoll(watched_.data(), watched_.size(), &timeout, nullptr) <= 0 || watched_.front().revents == 0)
    return;
  eventfd_t interruptions = 0;
  eventfd_read(interruption_.get(), &interruptions);
}

void Sleep::interrupt() { eventfd_write(interruption_.get(), 1); }

}  // namespace plait
