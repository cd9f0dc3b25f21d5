#pragma once

#include <list>
#include <string>

#include "base/pmi_message.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// The way in for processes without PMI_FD: see base/pmi_names.hpp. It admits only those of the daemon's own
// user.
class PmiListener {
 public:
  // `text` is what follows the line.
  using OnCall = std::function<void(const PmiMessage& line, const std::string& text, FileDescriptor socket)>;

  PmiListener(EventLoop& loop, OnCall on_call);

  const std::string& name() const { return name_; }
  // Takes the calls that have come, without waiting for the loop.
  void drain();

 private:
  struct Caller {
    FileDescriptor socket;
    Subscription readable;
  };

  void accept_caller();
  void read_call(std::list<Caller>::iterator caller);

  EventLoop& loop_;
  OnCall on_call_;
  std::string name_;
  std::list<Caller> callers_;
  FileDescriptor socket_;
  Subscription calling_;
};

}  // namespace plait
