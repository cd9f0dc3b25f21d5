#pragma once

#include <map>

#include "base/service_wire.hpp"
#include "launcher/control/messages.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// The launcher's end of the lines that ranks open for spawns and for news of deaths. It admits only processes
// of its own user.
class ServiceDesk {
 public:
  // Gets each call that is not a spawn, with the process that has made it.
  using OnCall = std::function<void(const ServiceCall&, pid_t)>;

  // `send` gets message::SpawnWanted, and later message::SpawnLineClosed.
  ServiceDesk(EventLoop& loop, FileDescriptor listener, SendMessage send, OnCall on_call);

  void tell(const message::SpawnAnswer& answer);
  // To all who watch, now or later.
  void announce(const message::Deaths& news);

 private:
  struct Line {
    FileDescriptor socket;
    pid_t caller = 0;
    std::optional<ServiceCall::Matter> matter;
    FrameReader frames;
    std::string unsent;
    Subscription readable;
    Subscription writable;
  };

  void accept_caller();
  void read(int number);
  bool take_call(int number, const std::string& frame);
  void write(Line& line, std::string_view frames);

  EventLoop& loop_;
  FileDescriptor listener_;
  SendMessage send_;
  OnCall on_call_;
  std::map<int, Line> lines_;
  int last_number_ = 0;
  std::string deaths_;  // the frames of all so far
  Subscription calling_;
};

}  // namespace plait
