#pragma once

#include "base/network.hpp"
#include "launcher/control/handshake.hpp"

namespace plait {

struct Connection {
  FileDescriptor socket;
  LinkKeys keys;
  SocketAddress address;
};

// One try to reach mpirun, on all of its addresses at once, so that a dead one costs no time.
class Dial {
 public:
  struct Miss {
    SocketAddress address;
    int error = 0;         // ECONNREFUSED also stands for a listener that is not this job's mpirun
    bool is_busy = false;  // something listens there, and has not got round to the call
  };
  // One of these runs, once, from the loop. It may destroy the Dial.
  struct Handlers {
    std::function<void(Connection)> connected;
    std::function<void(const std::vector<Miss>&)> failed;
  };

  Dial(EventLoop& loop, const Credentials& credentials, std::string_view label,
       std::span<const SocketAddress> addresses, Duration timeout, Handlers handlers);

 private:
  struct Attempt {
    SocketAddress address;
    HandshakeSocket socket;
    Hello hello;
    Greeting greeting;
    int error = 0;
    Subscription ready;
    FileDescriptor probe;
  };

  void send_hello(Attempt& attempt);
  void read_greeting(Attempt& attempt);
  void abandon(Attempt& attempt, int error);
  void send_probes();
  void give_up();

  EventLoop& loop_;
  const Credentials& credentials_;
  Handlers handlers_;
  std::vector<Attempt> attempts_;
  std::size_t open_attempts_;
  Subscription deadline_;
  Subscription probe_time_;
};

}  // namespace plait
