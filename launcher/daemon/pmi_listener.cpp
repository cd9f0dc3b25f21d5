#include "launcher/daemon/pmi_listener.hpp"

#include <sys/socket.h>

#include "base/error.hpp"
#include "base/secret.hpp"
#include "base/service_wire.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {

PmiListener::PmiListener(EventLoop& loop, OnRank on_rank)
    : loop_(loop),
      on_rank_(std::move(on_rank)),
      name_("plait-pmi-" + Secret::random().hex().substr(0, 16)),
      socket_(listen_for_service(name_)) {
  calling_ = loop.when_readable(socket_.get(), [this] { accept_caller(); });
}

void PmiListener::accept_caller() {
  FileDescriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket) fail_if_shortage("accept a rank's connection");
  if (!own_users_process(socket.get())) return;
  const auto caller = callers_.insert(callers_.end(), {std::move(socket)});
  caller->readable = loop_.when_readable(caller->socket.get(), [this, caller] { read_rank(caller); });
}

// A Unix socket delivers a short write in one piece.
void PmiListener::read_rank(std::list<Caller>::iterator caller) {
  const auto rank = PmiMessage(read_some(caller->socket.get()).value_or("")).number("pmiid");
  caller->readable.reset();
  if (rank) on_rank_(*rank, std::move(caller->socket));
  callers_.erase(caller);
}

}  // namespace plait
