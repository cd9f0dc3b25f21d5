#pragma once

#include <list>

#include "base/network.hpp"
#include "launcher/control/handshake.hpp"

namespace plait {

// mpirun's listening socket. It passes on daemons that prove themselves, and drops all other callers.
class Reception {
 public:
  using OnDaemon = std::function<void(const std::string& label, const LinkKeys& keys, FileDescriptor socket)>;

  Reception(EventLoop& loop, PortRange ports, OnDaemon on_daemon);

  void expect(std::size_t daemons) { daemons_ = daemons; }
  const Secret& token() const { return credentials_.token(); }
  std::uint16_t port() const { return local_address(listener_.get()).port; }

 private:
  struct Caller {
    HandshakeSocket socket;
    Hello hello;
    std::optional<Greeting> greeting;
    Proof proof{};
    Subscription readable;
  };
  using Callers = std::list<Caller>;

  void accept_caller();
  void read_hello(Callers::iterator caller);
  void read_proof(Callers::iterator caller);

  EventLoop& loop_;
  Credentials credentials_{Secret::random()};
  std::size_t daemons_ = 0;
  OnDaemon on_daemon_;
  Callers callers_;  // oldest first
  FileDescriptor listener_;
  FileDescriptor probe_listener_;
  Subscription calling_;
};

}  // namespace plait
