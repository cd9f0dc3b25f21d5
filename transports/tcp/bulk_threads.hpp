// Threads that copy chunks into and out of sockets. They never call the host, and sleep while they have no
// work.
#pragma once

#include <poll.h>

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/poller.hpp"
#include "transports/tcp/bulk_tuner.hpp"
#include "transports/tcp/chunk_copy.hpp"

namespace plait::tcp {

// A copy that a thread carries out. Work items on one socket end in the order in which they were given.
struct WorkItem {
  WorkItem(int socket, const ChunkCopy& copy, std::function<void()> on_end)
      : socket(socket), copy(copy), on_end(std::move(on_end)) {}

  const int socket;
  ChunkCopy copy;                      // the thread's, until on_end is called
  const std::function<void()> on_end;  // called from the transport's poll, unless withdrawn
  std::mutex mutex;                    // held during each system call, and to set `withdrawn`
  bool withdrawn = false;
};

// A list, so that passing items between threads cannot fail.
using WorkItems = std::list<std::shared_ptr<WorkItem>>;

class BulkThread {
 public:
  // Signals the eventfd `ended_signal` when a work item has ended.
  BulkThread(TransportHost& host, int ended_signal);
  ~BulkThread();

  void give(std::shared_ptr<WorkItem> item);
  // On return the thread touches neither the work item's socket nor its memory.
  void withdraw(WorkItem& item);
  WorkItems take_ended();

  std::uint64_t bytes_sent() const { return sent_; }
  std::uint64_t bytes_received() const { return received_; }

 private:
  enum class Progress : std::uint8_t { none, some, ended };

  void run();
  bool take_given(WorkItems& items);
  bool work_on(WorkItems& items, std::vector<pollfd>& unfinished);
  Progress advance(WorkItem& item);

  const int ended_signal_;
  FileDescriptor wake_signal_;
  std::atomic<std::uint64_t> sent_ = 0;
  std::atomic<std::uint64_t> received_ = 0;

  std::mutex mutex_;  // guards the next three
  WorkItems given_;
  WorkItems ended_;
  bool stopping_ = false;

  std::thread thread_;
};

class BulkThreads {
 public:
  BulkThreads(TransportHost& host, Poller& poller);

  // Whether there are threads, and the tuner finds that they help.
  bool are_in_use() const { return host_.bulk_threads() > 0 && (!tuner_ || tuner_->uses_threads()); }
  bool should_take(const ChunkHeader& header) const;
  // For each chunk that has passed through a lane.
  void note_complete(const ChunkCopy& chunk, bool by_thread);
  // The thread for one more connection. Senders and receivers get different ones where there are two. Null if
  // it cannot start; the rank then does that copying itself from now on.
  BulkThread* assign(bool outgoing);
  // A line for each thread that was started.
  std::vector<std::string> report() const;

 private:
  std::unique_ptr<BulkThread> start();
  void collect();

  TransportHost& host_;
  Watched ended_signal_;
  std::vector<std::unique_ptr<BulkThread>> threads_;  // each null until it is needed
  std::optional<BulkTuner> tuner_;                    // none if the user has said how many threads to use
  int senders_ = 0;
  int receivers_ = 0;
  bool may_start_ = true;
};

}  // namespace plait::tcp
