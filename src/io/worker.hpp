// Where the steps that wait for a disk run. The engine is free meanwhile, so messages go on.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/file_descriptor.hpp"
#include "collectives/task.hpp"

namespace plait::io {

class WorkItem;

// The thread that carries out those steps for nonblocking calls, in turn. It starts with the first of them.
class Worker {
 public:
  explicit Worker(Engine& engine);
  Worker(const Worker&) = delete;
  ~Worker();

  // Returns whether the thread runs.
  bool start() noexcept;
  void add(WorkItem& item);
  // For each item that is done.
  void acknowledge();

 private:
  void serve();

  Engine& engine_;
  FileDescriptor items_done_;  // counts those that are not acknowledged, and wakes the engine
  std::mutex mutex_;
  std::condition_variable changed_;
  IntrusiveList<WorkItem, Worker> queue_;
  bool stops_ = false;
  std::thread thread_;
};

// Runs `step` on the thread of a blocking call, and else on the worker's. What it throws ends up in `fault`,
// unless that holds one already. A call has one step at a time.
coll::Task aside(coll::Call& call, Worker& worker, FunctionRef<void> step, Fault& fault);

}  // namespace plait::io
