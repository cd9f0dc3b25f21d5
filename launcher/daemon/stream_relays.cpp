#include "launcher/daemon/stream_relays.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>

#include "launcher/system/pipes.hpp"

namespace plait {

void OutputRelay::add(int rank, pid_t process, FileDescriptor out, FileDescriptor error) {
  watch(pipes_.emplace_back(Pipe{rank, process, Stream::out, std::move(out)}));
  watch(pipes_.emplace_back(Pipe{rank, process, Stream::error, std::move(error)}));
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
  if (length > 0) send_(message::Output{pipe.rank, pipe.stream, *std::move(bytes), pipe.process});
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
  send_(message::Output{pipe.rank, pipe.stream, "", pipe.process});
}

void OutputRelay::finish() {
  for (Pipe& pipe : pipes_) {
    drain(pipe);
    if (pipe.end) close(pipe);
  }
}

void InputRelay::feed(std::string piece) {
  if (readers_.empty()) return;
  pieces_.push_back(std::move(piece));
  for (Reader& reader : readers_) {
    if (reader.writable) continue;
    reader.writable = loop_.when_writable(reader.pipe.get(), [this, &reader] {
      write_some(reader);
      drop_taken_pieces();
    });
  }
}

void InputRelay::write_some(Reader& reader) {
  const std::string_view rest =
      std::string_view(pieces_[reader.piece - pieces_dropped_]).substr(reader.written);
  const ssize_t length = rest.empty() ? 0 : write(reader.pipe.get(), rest.data(), rest.size());
  if (length < 0 && errno == EAGAIN) return;
  if (length <= 0) {  // the input has ended, or the rank has closed it
    readers_.remove_if([&](const Reader& other) { return &other == &reader; });
  } else if (length < std::ssize(rest)) {
    reader.written += length;
  } else {
    reader.written = 0;
    if (++reader.piece == pieces_dropped_ + pieces_.size()) reader.writable.reset();
  }
}

void InputRelay::drop_taken_pieces() {
  if (readers_.empty()) {
    pieces_.clear();
    return send_(message::InputClosed{});
  }
  const std::size_t slowest = std::ranges::min_element(readers_, {}, &Reader::piece)->piece;
  for (; pieces_dropped_ < slowest; ++pieces_dropped_) {
    send_(message::InputTaken{pieces_.front().size()});
    pieces_.pop_front();
  }
}

}  // namespace plait
