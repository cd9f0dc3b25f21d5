#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/settings.hpp"
#include "plait/transport.hpp"

namespace plait::fabric {

// A driver can hold a library's call for ever, above all one that closes a connection on a dead port. The
// call cannot be left behind, since its transfers may still write to users' buffers. So a thread of its own
// says that it waits, and stops the job if the fabric has failed and the wait goes on.
class StallWatch {
 public:
  StallWatch(TransportHost& host, const Settings& settings);
  ~StallWatch();

  // Any thread calls it, at least once a second, between calls into the library.
  void note_life() { alive_.store(true, std::memory_order_relaxed); }
  void note_lost_rail() { has_lost_rail_.store(true, std::memory_order_relaxed); }
  void add_device(std::string device);

 private:
  void watch();
  std::string sign_of_failure() const;

  TransportHost& host_;
  const Duration warn_after_;
  const Duration stop_after_;
  std::atomic<bool> alive_ = true;
  std::atomic<bool> has_lost_rail_ = false;

  std::mutex mutex_;
  std::vector<std::string> devices_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace plait::fabric
