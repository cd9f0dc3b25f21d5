#include "runtime/progress_thread.hpp"

#include <utility>

#include "runtime/membarrier.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

constexpr Duration alert_tick = 1ms;
// Often enough to notice a failed rail, and to make up for a rousing that crossed with dozing off.
constexpr Duration dozing_tick = 200ms;
constexpr int quiet_ticks_before_dozing = 16;

}  // namespace

ProgressThread::ProgressThread(Driver& driver) : driver_(driver) {
  thread_ = driver.engine_.job().start_thread([this] { run(); });
}

ProgressThread::~ProgressThread() { thread_.join(); }

void ProgressThread::ask_to_stop() {
  stops_ = true;
  sleep_.interrupt();
}

void ProgressThread::rouse() {
  dozes_.store(false, std::memory_order_relaxed);
  sleep_.interrupt();
}

void ProgressThread::run() {
  std::uint32_t served = 0;
  int quiet_ticks = 0;
  while (!stops_) {
    const std::uint32_t earlier_presence = driver_.presence_.load(std::memory_order_relaxed);
    const std::uint32_t earlier_turns = driver_.own_turns_.load(std::memory_order_relaxed);
    const bool dozes = quiet_ticks >= quiet_ticks_before_dozing;
    dozes_.store(dozes, std::memory_order_relaxed);
    sleep_.reset(dozes && !has_seen_work_ ? dozing_tick : alert_tick);
    sleep_.sleep();
    quiet_ticks = has_seen_work_.exchange(false) ? 0 : std::min(quiet_ticks + 1, quiet_ticks_before_dozing);

    // A program that waits or tests is making progress itself. One that only sends and posts is not.
    const std::uint32_t presence = driver_.presence_.load(std::memory_order_acquire);
    if (earlier_turns != driver_.own_turns_.load(std::memory_order_relaxed)) continue;
    const std::uint32_t place = presence & Driver::presence_mask;
    const bool has_work = place == Driver::away_with_work && presence != served;
    const bool stays_away = place != Driver::inside && presence == earlier_presence;
    if (!has_work && !(stays_away && dozes && has_rails_to_watch_)) continue;
    take_over(presence, !has_work);
    served = presence;
  }
}

void ProgressThread::take_over(std::uint32_t presence, bool watches_rails) {
  std::unique_lock held(driver_.mutex_);
  if (stops_ || driver_.guards_ != 0) return;
  if (!driver_.always_locks_) {
    // The program stores its presence and then reads the flag; after the barrier one of us sees the other.
    driver_.must_lock_.store(true, std::memory_order_relaxed);
    fence_this_process();
    if (driver_.presence_.load(std::memory_order_acquire) != presence) {
      driver_.must_lock_.store(false, std::memory_order_release);
      return;
    }
  }
  driver_.progress_thread_owns_ = true;
  serve(held, watches_rails);
}

void ProgressThread::serve(std::unique_lock<std::mutex>& held, bool watches_rails) {
  Engine& engine = driver_.engine_;
  while (driver_.contenders_.load(std::memory_order_relaxed) == 0) {
    if (engine.progress()) continue;
    if (!engine.has_background_work() && !watches_rails) break;
    sleep_.reset(1s);
    is_armed_ = true;
    if (sleep_.prepare(engine, driver_.options_.fence_for_peers)) {
      held.unlock();
      sleep_.sleep();
      held.lock();
      if (!driver_.progress_thread_owns_) return;
    }
    is_armed_ = false;
    engine.disarm();
  }
  give_engine_back();
}

void ProgressThread::evict() {
  give_engine_back();
  sleep_.interrupt();  // it sleeps on descriptors that may be closed from now on
}

void ProgressThread::give_engine_back() {
  if (std::exchange(is_armed_, false)) driver_.engine_.disarm();
  driver_.progress_thread_owns_ = false;
  driver_.must_lock_.store(driver_.always_locks_, std::memory_order_release);
}

}  // namespace plait
