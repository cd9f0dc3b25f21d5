// Entering and leaving the engine. waiting.cpp has the waits.
#include "runtime/driver.hpp"

#include <utility>

#include "runtime/progress_thread.hpp"

namespace plait {

Driver::Driver(Engine& engine, const DriverOptions& options)
    : engine_(engine),
      must_lock_(options.many_threads || !options.membarrier),
      options_(options),
      always_locks_(must_lock_) {}

Driver::~Driver() { stop_progress_thread(); }

void Driver::stop_progress_thread() {
  std::unique_ptr<ProgressThread> ending;
  const Guard guard(*this);  // ends first, so that the thread is joined with the mutex free
  options_.progress_thread = false;
  has_told_of_work_ = false;  // so that each departure flushes
  ending = std::move(progress_thread_);
  if (ending) ending->ask_to_stop();
}

void Driver::lock() {
  if (mutex_.try_lock()) return;
  contenders_.fetch_add(1, std::memory_order_relaxed);
  mutex_.lock();
  contenders_.fetch_sub(1, std::memory_order_relaxed);
}

void Driver::enter_with_lock() {
  lock();
  holds_lock_ = true;
  ++guards_;
  if (progress_thread_owns_) progress_thread_->evict();
}

void Driver::leave_slowly() noexcept {
  if (options_.progress_thread) {
    hand_work_over();
  } else {
    engine_.flush();
  }
  const Presence how = engine_.is_serving()            ? away_in_service
                       : engine_.has_background_work() ? away_with_work
                                                       : away;
  if (!holds_lock_) return note_departure(how);

  // This thread may have done what another waits for, or have added to what a sleeper must watch.
  const std::uint32_t turns = own_turns_.load(std::memory_order_relaxed);
  const bool has_polled = std::exchange(turns_at_departure_, turns) != turns;
  if (!waiting_.empty()) waiting_.note_departure(has_polled);
  interrupt_sleeper();
  if (--guards_ == 0) note_departure(how);
  holds_lock_ = always_locks_;
  mutex_.unlock();
}

void Driver::admit_many_threads() {
  lock();  // against the progress thread
  must_lock_ = always_locks_ = true;
  mutex_.unlock();
  const Guard guard(*this);
  options_.many_threads = true;
}

void Driver::adapt_to_host(const HostConditions& host) {
  host_ = host;
  backoff_ = {host.crowded, host.short_of_quota};
}

void Driver::watch_rails_from_now() {
  uses_network_ = true;
  if (options_.progress_thread && start_progress_thread()) progress_thread_->note_rails();
}

// Returns whether it runs. What kept it from starting may pass, so it is tried again now and then.
bool Driver::start_progress_thread() noexcept {
  if (progress_thread_) return true;
  if (Clock::now() < next_thread_attempt_) return false;
  try {
    progress_thread_ = std::make_unique<ProgressThread>(*this);
  } catch (const std::exception& error) {
    next_thread_attempt_ = Clock::now() + thread_attempts_.next();
    unless_out_of_memory([&] {
      engine_.peers().links.warn_once(
          "progress thread",
          fmt::format("the progress thread cannot start ({}), so messages move only during MPI "
                      "calls; check `ulimit -u`, `ulimit -v` and `ulimit -n`",
                      error.what()));
    });
  }
  return engine_.peers().links.frames_may_wait = progress_thread_ != nullptr;
}

void Driver::hand_work_over() noexcept {
  if (!engine_.needs_attendance()) return;
  if (!progress_thread_ && !start_progress_thread()) return engine_.flush();
  if (engine_.is_serving() && progress_thread_->asks_for_turn() && engine_.progress()) catch_up();
  if (engine_.has_background_work()) progress_thread_->note_work();
  if (engine_.is_serving()) progress_thread_->note_service(engine_.take_service_request());
  if (engine_.has_rails_that_can_fail()) progress_thread_->note_rails();
}

void Driver::call_program(FunctionRef<void> code) {
  struct Absence {
    explicit Absence(Driver& of) : driver(of) { driver.leave(); }
    ~Absence() { driver.enter(); }
    Driver& driver;
  };
  const Absence absence(*this);
  code();
}

}  // namespace plait
