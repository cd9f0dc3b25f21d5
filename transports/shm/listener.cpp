#include "transports/shm/listener.hpp"

#include <sys/socket.h>

#include "base/descriptor_passing.hpp"

namespace plait::shm {
namespace {

PendingSocket accept_at(int listener) {
  return PendingSocket(FileDescriptor(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)));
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
                   OnPeer on_peer)
    : host_(host), poller_(poller), errors_(errors), on_peer_(std::move(on_peer)), socket_(poller, [this] {
        pause_unless_done([&] { accept_caller(); });
      }) {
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
    pause_unless_done([&] { read_hello(caller); });
  }
}

void Listener::fail_if_starved() const {
  if (paused_until_ && pauses_in_a_row_ > 1) std::rethrow_exception(shortage_);
}

void Listener::accept_caller() {
  PendingSocket socket = accept_at(socket_.get());
  if (socket.get() < 0) return fail_if_shortage("accept a local peer");
  if (!trusted_process_at(socket.get())) return;
  const int caller = socket.get();
  const auto on_ready = [this, caller] { pause_unless_done([&] { read_hello(caller); }); };
  Watched& watched = callers_.try_emplace(caller, poller_, on_ready).first->second;
  watched.open(socket.release(), EPOLLIN);
  read_hello(caller);
}

void Listener::read_hello(int caller) {
  const std::optional<ReceivedControl> hello = peek_control(caller);
  if (!hello) return;
  if (hello->hung_up || !is_hello_of_this_job(host_, hello->message)) {
    callers_.erase(caller);
    return;
  }
  if (hello->memory_dropped) fail_for_dropped_descriptor("take shared memory from a local peer");
  auto memory = std::make_unique<Mapping>(hello->memory);
  discard_control(caller);
  pauses_in_a_row_ = 0;
  const pid_t process = *trusted_process_at(caller);
  PendingSocket socket(callers_.extract(caller).mapped().release());
  on_peer_(hello->message.from, {std::move(socket), process, std::move(memory)});
}

void Listener::refuse_all() noexcept {
  // Each PendingSocket refuses as it goes.
  for (auto& [descriptor, caller] : callers_) const PendingSocket dropped(caller.release());
  callers_.clear();
  shutdown(socket_.get(), SHUT_RD);
  while (accept_at(socket_.get()).get() >= 0) {
  }
  socket_.release();
}

}  // namespace plait::shm
