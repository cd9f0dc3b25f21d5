#include "io/worker.hpp"

#include <sys/eventfd.h>

#include <atomic>

namespace plait::io {
namespace {

void attempt_step(FunctionRef<void> step, Fault& fault) {
  try {
    step();
  } catch (const std::exception&) {
    if (!fault) fault = Fault::of_current_exception();
  }
}

// Goes on in the thread that made the blocking call.
struct OnOwnThread : std::suspend_always {
  explicit OnOwnThread(coll::Call& of_call) : call(of_call) {}
  void await_suspend(coll::TaskFrame frame) const { call.parked.push_back(frame.promise()); }

  coll::Call& call;
};

}  // namespace

// One step, to be awaited. Even a call that is aborted lasts until the worker is done with it.
class WorkItem final : public ListHook<Worker>, public std::suspend_always, Waiter {
 public:
  WorkItem(coll::Call& call, Worker& worker, FunctionRef<void> step, Fault& fault)
      : call_(call), worker_(worker), step_(step), fault_(fault) {}

  void await_suspend(coll::TaskFrame frame) {
    task_ = &frame.promise();
    call_.is_in_program = true;
    call_.engine.watch(*this);
    worker_.add(*this);
  }

  void run() { attempt_step(step_, fault_); }
  void mark_done() { is_done_.store(true, std::memory_order_release); }

 private:
  bool is_ready() override { return is_done_.load(std::memory_order_acquire); }
  void resume() override {
    worker_.acknowledge();
    call_.is_in_program = false;
    task_->resume();
  }

  coll::Call& call_;
  Worker& worker_;
  FunctionRef<void> step_;
  Fault& fault_;
  Waiter* task_ = nullptr;
  std::atomic<bool> is_done_ = false;
};

Worker::Worker(Engine& engine) : engine_(engine) {}

Worker::~Worker() {
  if (!thread_.joinable()) return;
  engine_.wake_on(std::nullopt);
  {
    const std::lock_guard held(mutex_);
    stops_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

bool Worker::start() noexcept {
  if (thread_.joinable()) return true;
  try {
    items_done_.reset(
        checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE), "make an event descriptor"));
    thread_ = engine_.job().start_thread([this] { serve(); });
  } catch (const std::exception& error) {
    unless_out_of_memory([&] {
      engine_.peers().links.warn_once(
          "file thread",
          fmt::format("the thread for nonblocking file calls cannot start ({}), so they block; "
                      "check `ulimit -u`, `ulimit -v` and `ulimit -n`",
                      error.what()));
    });
    return false;
  }
  engine_.wake_on(items_done_.get());
  return true;
}

void Worker::add(WorkItem& item) {
  {
    const std::lock_guard held(mutex_);
    queue_.push_back(item);
  }
  changed_.notify_one();
}

// The mutex makes it wait for the count that belongs to the item.
void Worker::acknowledge() {
  const std::lock_guard held(mutex_);
  eventfd_t one = 0;
  eventfd_read(items_done_.get(), &one);
}

void Worker::serve() {
  std::unique_lock held(mutex_);
  while (true) {
    changed_.wait(held, [this] { return stops_ || !queue_.empty(); });
    if (queue_.empty()) return;
    WorkItem& item = queue_.pop_front();
    held.unlock();
    item.run();
    held.lock();
    item.mark_done();
    eventfd_write(items_done_.get(), 1);
  }
}

coll::Task aside(coll::Call& call, Worker& worker, FunctionRef<void> step, Fault& fault) {
  if (call.is_aborted) co_return;
  if (call.has_own_thread) {
    co_await OnOwnThread(call);
  } else if (!call.needs_program_thread) {
    if (worker.start()) {
      WorkItem item(call, worker, step, fault);
      co_await item;
    } else {
      attempt_step(step, fault);
    }
    co_return;
  }
  call.engine.flush();
  call.is_in_program = true;
  call.job().call_program([&] { attempt_step(step, fault); });
  call.is_in_program = false;
}

}  // namespace plait::io
