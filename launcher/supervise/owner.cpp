#include "launcher/supervise/owner.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <csignal>

#include "launcher/system/pipes.hpp"

namespace plait {

Owner::Owner(EventLoop& loop, pid_t process, SendMessage send, std::function<void()> on_death)
    : id_(process),
      process_(process),
      desk_(loop, FileDescriptor(own_mpirun::listener), std::move(send), [](const ServiceCall&, pid_t) {}),
      on_death_(std::move(on_death)),
      reading_(loop.when_readable(lifeline_.get(), [this] { read_lifeline(); })) {
  if (process_) watching_ = loop.when_readable(process_.descriptor(), [this] { die(); });
}

void Owner::read_lifeline() {
  const std::optional<std::string> bytes = read_some(lifeline_.get());
  if (!bytes) return die();
  if (bytes->empty()) return;
  state_ = State::exiting;
  reading_.reset();
}

void Owner::die() {
  state_ = State::dead;
  reading_.reset();
  watching_.reset();
  on_death_();
}

void Owner::end() const {
  constexpr int milliseconds_to_save = 1000;
  for (const int signal : {SIGTERM, SIGKILL}) {
    pollfd ending[] = {{.fd = lifeline_.get(), .events = POLLIN},
                       {.fd = process_.descriptor(), .events = POLLIN}};
    if (state_ != State::running || poll(ending, 2, signal == SIGTERM ? 0 : milliseconds_to_save) > 0) return;
    if (process_) {
      process_.signal(signal);
    } else {
      kill(id_, signal);
    }
  }
}

void Owner::tell_status(int status) const {
  const auto byte = static_cast<unsigned char>(status);
  if (state_ == State::exiting && byte != 0) send(lifeline_.get(), &byte, 1, MSG_NOSIGNAL);
}

void detach_from_owner() {
  if (checked(fork(), "start a process") != 0) _exit(0);
  setpgid(0, 0);
  std::signal(SIGTTOU, SIG_IGN);
  for (const int fd : open_descriptors()) {
    if (fd > own_mpirun::lifeline) close(fd);
  }
  for (const int fd : {own_mpirun::listener, own_mpirun::lifeline})
    checked(fcntl(fd, F_SETFD, FD_CLOEXEC),
            fmt::format("use {}, which is for the library alone", own_mpirun::flag));
}

}  // namespace plait
