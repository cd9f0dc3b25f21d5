#include "launcher/daemon/stream_relays.hpp"

#include <sys/ioctl.h>

#include <cerrno>

#include "launcher/system/pipes.hpp"

namespace plait {

void OutputRelay::add(int rank, FileDescriptor out, FileDescriptor error) {
  watch(pipes_.emplace_back(Pipe{rank, Stream::out, std::move(out)}));
  watch(pipes_.emplace_back(Pipe{rank, Stream::error, std::move(error)}));
  open_pipes_ += 2;
}

void OutputRelay::watch(Pipe& pipe) {
  pipe.readable = loop_.when_readable(pipe.end.get(), [this, &pipe] {
    if (is_held_up()) {
      pipe.readable.reset();
      paused_.push_back(&pipe);
    } else {
      relay(pipe);
    }
  });
}

void OutputRelay::grant(std::size_t bytes) {
  in_flight_ -= bytes;
  for (Pipe* pipe : std::exchange(paused_, {})) {
    if (pipe->end) watch(*pipe);
  }
}

std::size_t OutputRelay::relay(Pipe& pipe) {
  auto bytes = read_some(pipe.end.get());
  if (!bytes) close(pipe);
  const std::size_t length = bytes ? bytes->size() : 0;
  in_flight_ += length;
  if (length > 0) send_(message::Output{pipe.rank, pipe.stream, *std::move(bytes)});
  return length;
}

// It stops at what was there to begin with, since a child of the rank may still be writing.
void OutputRelay::drain(Pipe& pipe) {
  int waiting = 0;
  if (!pipe.end || ioctl(pipe.end.get(), FIONREAD, &waiting) != 0) return;
  for (std::size_t length = 1; waiting >= 0 && length > 0; waiting -= static_cast<int>(length))
    length = relay(pipe);
}

void OutputRelay::drain(int local_rank) {
  const std::size_t first = std::size_t{2} * local_rank;
  drain(pipes_[first]);
  drain(pipes_[first + 1]);
}

void OutputRelay::close(Pipe& pipe) {
  pipe.readable.reset();
  pipe.end.reset();
  --open_pipes_;
  send_(message::Output{pipe.rank, pipe.stream, ""});
}

void OutputRelay::finish() {
  for (Pipe& pipe : pipes_) {
    drain(pipe);
    if (pipe.end) close(pipe);
  }
}

void InputRelay::feed(std::string piece) {
  if (!pipe_) return;
  pieces_.push_back(std::move(piece));
  if (!writable_) writable_ = loop_.when_writable(pipe_.get(), [this] { write_some(); });
}

void InputRelay::write_some() {
  std::string& piece = pieces_.front();
  const ssize_t length = piece.empty() ? 0 : write(pipe_.get(), piece.data(), piece.size());
  if (length < 0 && errno == EAGAIN) return;
  if (length <= 0) {  // the input has ended, or the rank has closed it
    writable_.reset();
    pipe_.reset();
    return;
  }
  if (!piece.erase(0, length).empty()) return;
  pieces_.pop_front();
  send_(message::InputTaken{});
  if (pieces_.empty()) writable_.reset();
}

}  // namespace plait
