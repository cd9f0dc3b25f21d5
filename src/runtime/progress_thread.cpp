#include "runtime/progress_thread.hpp"

#include <algorithm>
#include <utility>

#include "runtime/membarrier.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

constexpr Duration alert_tick = 1ms;
// Often enough to notice a failed rail, and to make up for a rousing that crossed with dozing off.
constexpr Duration dozing_tick = 200ms;
constexpr int quiet_ticks_before_dozing = 16;
// While the program makes MPI calls, and nobody has accessed its windows for that many ticks.
constexpr Duration watchful_tick = 10ms;
constexpr int quiet_ticks_of_idle_window = 1000;
// A program that is back sooner serves its windows itself.
constexpr Duration least_absence = 50us;
// The fence that makes a sleep safe interrupts every core of the host, so a first sleep goes without. In the
// rare race, a wake-up is this late.
constexpr Duration unfenced_sleep = 10ms;

// Whether something has happened within a number of ticks.
class Fading {
 public:
  explicit Fading(int ticks) : ticks_(ticks) {}

  void tick(bool has_happened) { left_ = has_happened ? ticks_ : std::max(left_ - 1, 0); }
  bool is_recent() const { return left_ > 0; }

 private:
  const int ticks_;
  int left_ = ticks_;
};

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
  Fading work(quiet_ticks_before_dozing);
  Fading service(quiet_ticks_before_dozing);
  Fading requests(quiet_ticks_of_idle_window);
  while (!stops_) {
    const std::uint32_t earlier_presence = driver_.presence_.load(std::memory_order_relaxed);
    const std::uint32_t earlier_turns = driver_.own_turns_.load(std::memory_order_relaxed);
    const bool dozes = !work.is_recent() && !service.is_recent();
    dozes_ = dozes;
    const bool is_alert =
        work.is_recent() || driver_.has_told_of_work_ || (service.is_recent() && requests.is_recent());
    sleep_.reset(is_alert ? alert_tick : !dozes || has_seen_service_ ? watchful_tick : dozing_tick);
    sleep_.sleep();
    work.tick(driver_.has_told_of_work_.exchange(false));
    service.tick(has_seen_service_.exchange(false));
    requests.tick(has_seen_request_.exchange(false));

    const std::uint32_t presence = driver_.presence_.load(std::memory_order_acquire);
    const std::uint32_t place = presence & Driver::presence_mask;
    // A program that waits or tests is making progress itself. One that only sends and posts is not.
    const bool has_progressed = earlier_turns != driver_.own_turns_.load(std::memory_order_relaxed);
    calls_until_turn_.store(has_progressed ? 0 : 1, std::memory_order_relaxed);
    if (place == Driver::away_in_service) {
      if (!has_progressed || stays_away(presence)) take_over(presence, true);
      continue;
    }
    if (has_progressed) continue;
    const bool has_work = place == Driver::away_with_work && presence != served;
    const bool has_stayed_away = place != Driver::inside && presence == earlier_presence;
    if (!has_work && !(has_stayed_away && dozes && driver_.has_told_of_rails_)) continue;
    take_over(presence, !has_work);
    served = presence;
  }
}

bool ProgressThread::stays_away(std::uint32_t presence) {
  sleep_.reset(least_absence);
  sleep_.sleep();
  return driver_.presence_.load(std::memory_order_acquire) == presence;
}

void ProgressThread::take_over(std::uint32_t presence, bool stays) {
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
  serve(held, stays);
}

void ProgressThread::serve(std::unique_lock<std::mutex>& held, bool stays) {
  Engine& engine = driver_.engine_;
  bool is_quiet = false;
  while (driver_.contenders_.load(std::memory_order_relaxed) == 0) {
    if (engine.progress()) {
      is_quiet = false;
      continue;
    }
    if (!engine.has_background_work() && !stays) break;
    const bool goes_unfenced = driver_.host_.fence_for_peers && !std::exchange(is_quiet, true);
    sleep_.reset(goes_unfenced ? unfenced_sleep : 1s);
    is_armed_ = true;
    if (sleep_.prepare(engine, driver_.host_.fence_for_peers && !goes_unfenced)) {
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
