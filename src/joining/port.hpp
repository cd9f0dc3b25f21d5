#pragma once

#include <list>

#include "base/settings.hpp"
#include "joining/handshake.hpp"
#include "joining/port_name.hpp"
#include "plait/transport.hpp"

namespace plait::joining {

// A TCP listener that admits only those who have its name. Clients wait in its backlog until it is asked for
// one.
class Port {
 public:
  explicit Port(const Settings& settings);

  const PortName& name() const { return name_; }
  // Never blocks. Empty until a client has proved itself. Throws once the port is closed.
  FileDescriptor next_client();
  void watch(Wakeups& wakeups) const;
  // Waiting clients get an error.
  void close();

 private:
  FileDescriptor listener_;
  PortName name_;
  std::list<PortHandshake> callers_;
};

}  // namespace plait::joining
