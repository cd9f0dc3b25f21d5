#include "transports/shm/listener.hpp"

#include <sys/socket.h>

#include "base/descriptor_passing.hpp"

namespace plait::shm {
namespace {

FileDescriptor accept_at(int listener) {
  return FileDescriptor(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

}  // namespace

template <class Step>
void Listener::pause_unless_done(const Step& step) {
  try {
    step();
  } catch (const Shortage&) {
    shortage_ = std::current_exception();
    errors_.attempt([&] { std::rethrow_exception(shortage_); });
    paused_until_ = errors_.retry_time();
    ++pauses_in_a_row_;
    watch_all_for(0);
  }
}

Listener::Listener(const TransportHost& host, Poller& poller, DeferredErrors& errors, std::string_view name,
                   RegionOffers& regions, OnPeer on_peer)
    : host_(host),
      poller_(poller),
      errors_(errors),
      regions_(regions),
      on_peer_(std::move(on_peer)),
      socket_(poller, [this] { pause_unless_done([&] { accept_caller(); }); }) {
  socket_.open(listen_at(name), EPOLLIN);
}

void Listener::watch_all_for(std::uint32_t events) {
  for (auto& [descriptor, caller] : callers_) caller.watch_for(events);
  socket_.watch_for(events);
}

// Those that have a descriptor already come first, or new callers would take what their memory needs.
void Listener::resume() {
  paused_until_.reset();
  watch_all_for(EPOLLIN);
  for (auto next = callers_.begin(); next != callers_.end() && !paused_until_;) {
    const int caller = next++->first;
    pause_unless_done([&] { read_message(caller); });
  }
}

void Listener::fail_if_starved() const {
  if (paused_until_ && pauses_in_a_row_ > 1) std::rethrow_exception(shortage_);
}

void Listener::accept_caller() {
  // It holds the caller until the map does, so that refuse_all finds it.
  newest_ = accept_at(socket_.get());
  if (!newest_) return fail_if_shortage("accept a local peer");
  const int caller = newest_.get();
  if (!trusted_process_at(caller)) return newest_.reset();
  const auto on_ready = [this, caller] { pause_unless_done([&] { read_message(caller); }); };
  Watched& watched = callers_.try_emplace(caller, poller_, on_ready).first->second;
  watched.open(std::move(newest_), 0);
  read_message(caller);
  if (callers_.contains(caller)) watched.watch_for(EPOLLIN);
}

// The message stays in its socket until all has gone well.
void Listener::read_message(int caller) {
  const std::optional<ReceivedControl> received = peek_control(caller);
  if (!received) return;
  const ControlMessage& message = received->message;
  if (!received->hung_up && is_of_this_job(host_, message)) {
    if (message.kind == ControlMessage::Kind::region) {
      regions_.add(*received);
    } else {
      if (received->memory_dropped) fail_for_dropped_descriptor("take shared memory from a local peer");
      on_peer_(message.from,
               {*trusted_process_at(caller), std::make_unique<Mapping>(received->memory), false});
    }
    pauses_in_a_row_ = 0;
  }
  callers_.erase(caller);
}

void Listener::refuse_all(const WakeSocket& wake_socket) noexcept {
  const auto refuse = [&](const FileDescriptor& caller) {
    shutdown(caller.get(), SHUT_RD);  // a message that has not come yet fails at its sender
    const std::optional<ReceivedControl> received = peek_control(caller.get());
    if (!received || received->hung_up || received->message.kind != ControlMessage::Kind::hello ||
        !is_of_this_job(host_, received->message))
      return;
    refuse_call(received->memory);
    errors_.attempt_quietly([&] { wake_socket.wake(host_.address_of(received->message.from)); });
  };
  refuse(std::exchange(newest_, {}));
  for (auto& [descriptor, caller] : callers_) refuse(caller.release());
  callers_.clear();
  shutdown(socket_.get(), SHUT_RD);
  while (const FileDescriptor caller = accept_at(socket_.get())) refuse(caller);
  socket_.release();
}

}  // namespace plait::shm
