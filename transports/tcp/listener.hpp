#pragma once

#include <list>

#include "transports/tcp/handshake.hpp"

namespace plait::tcp {

// Accepts connections and keeps them until they have proved themselves. Silent ones are dropped when there
// are too many, or after a long while; a real peer that was merely slow dials again.
class Listener {
 public:
  Listener(Context& context, FileDescriptor socket);

  void tick(Instant now);

 private:
  struct Caller {
    Instant since;
    std::unique_ptr<Handshake> handshake;
  };

  void listen_on(FileDescriptor socket);
  void pause();
  void accept_from(int socket);
  bool drop_oldest_stranger(Duration least_age = {});

  Context& context_;
  std::list<Watched> sockets_;
  std::vector<FileDescriptor> probe_listeners_;
  std::optional<Instant> paused_until_;  // after a shortage, while callers wait in the backlog
  std::list<Caller> callers_;            // oldest first
};

}  // namespace plait::tcp
