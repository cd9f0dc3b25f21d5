#include "launcher/supervise/console.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>

namespace plait {
namespace {

bool is_regular_file(int fd) {
  struct stat status {};
  return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_same_file(int one, int other) {
  struct stat first {};
  struct stat second {};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// A pipe with room takes this much without blocking, and without mixing it with what other jobs write.
std::string_view atomic_part(std::string_view text) {
  if (text.size() <= PIPE_BUF) return text;
  const std::size_t line_end = text.rfind('\n', PIPE_BUF - 1);
  return text.substr(0, line_end == std::string_view::npos ? PIPE_BUF : line_end + 1);
}

}  // namespace

Console::Console(EventLoop& loop, std::function<void(Stream, int)> on_failure)
    : loop_(loop),
      on_failure_(std::move(on_failure)),
      targets_{Target{STDOUT_FILENO, is_regular_file(STDOUT_FILENO)},
               Target{STDERR_FILENO, is_regular_file(STDERR_FILENO)}},
      targets_are_one_(is_same_file(STDOUT_FILENO, STDERR_FILENO)) {}

void Console::write(Stream stream, Author author, std::string_view text, std::string_view tag) {
  if (text.empty()) return;
  LineJoiner& lines = target_of(targets_are_one_ ? Stream::out : stream).lines;
  queued_bytes_ += queue_.emplace_back(Piece{stream, lines.join(author, tag, text)}).text.size();
  if (!writable_) flush();
}

void Console::note(std::string_view text) {
  write(Stream::error, mpirun_itself, fmt::format("mpirun: {}\n", text));
}

void Console::warn(const std::string& topic, std::string_view text, bool is_said_once) {
  Instant& quiet_until = quiet_until_[topic];
  if (Clock::now() < quiet_until) return;
  quiet_until = is_said_once ? Instant::max() : Clock::now() + std::chrono::seconds(30);
  write(Stream::error, mpirun_itself, text);
}

void Console::flush() {
  writable_.reset();
  while (!queue_.empty()) {
    Piece& piece = queue_.front();
    const Target& target = target_of(piece.stream);
    if (target.has_failed || piece.written == piece.text.size()) {
      queued_bytes_ -= piece.text.size();
      queue_.pop_front();
    } else if (target.is_file || is_ready(target.fd, POLLOUT)) {
      write_part(piece);
    } else {
      writable_ = loop_.when_writable(target.fd, [this] { flush(); });
      return;
    }
  }
}

void Console::write_part(Piece& piece) {
  Target& target = target_of(piece.stream);
  const std::string_view rest = std::string_view(piece.text).substr(piece.written);
  const std::string_view part = target.is_file ? rest : atomic_part(rest);
  const ssize_t length = ::write(target.fd, part.data(), part.size());
  if (length >= 0) {
    piece.written += length;
  } else if (errno != EAGAIN && errno != EINTR) {
    target.has_failed = true;
    failing_ = loop_.after({}, [this, stream = piece.stream, error = errno] {
      failing_.reset();
      on_failure_(stream, error);
    });
  }
}

}  // namespace plait
