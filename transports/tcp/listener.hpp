#pragma once

#include <list>

#include "transports/tcp/handshake.hpp"

namespace plait::tcp {

// Accepts connections and keeps them until they have proved themselves. Silent ones are dropped when there
// are too many, or after a long while; a real peer that was merely slow dials again.
class Listener final : DescriptorBudget::Waiter {
 public:
  Listener(Context& context, FileDescriptor socket);

  void tick(Instant now);

 private:
  struct Caller {
    Instant since;
    std::unique_ptr<Handshake> handshake;
  };

  void listen_on(FileDescriptor socket);
  void watch_sockets(std::uint32_t events);
  void pause();
  void await_descriptor(int socket);
  void proceed() override;
  void accept_from(int socket);
  bool accept_one(int socket);
  void meet_shortage(int socket);
  bool drop_oldest_stranger(Duration least_age = {});

  Context& context_;
  std::list<Watched> sockets_;
  std::vector<FileDescriptor> probe_listeners_;
  std::optional<Instant> paused_until_;  // after a shortage, while callers wait in the backlog
  int called_socket_ = -1;               // while it waits for a descriptor
  std::list<Caller> callers_;            // oldest first
};

}  // namespace plait::tcp
