#pragma once

#include <map>

#include "launcher/control/sealed_message.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// Reads mpirun's standard input, some way ahead of the slowest rank that gets it.
class JobInput {
 public:
  using SendToHost = std::function<void(int host, const SealedMessage&)>;

  JobInput(EventLoop& loop, const JobPlan& job, SendToHost send);

  void taken(int host, std::size_t bytes);
  // No rank on that host reads any more.
  void closed(int host);

 private:
  bool is_more_wanted() const;
  void read_ahead();

  EventLoop& loop_;
  SendToHost send_;
  std::map<int, std::size_t> in_flight_;  // bytes, for each host that reads
  std::size_t window_ = 512 << 10;
  Subscription waiting_;
};

}  // namespace plait
