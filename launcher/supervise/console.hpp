#pragma once

#include <deque>
#include <map>

#include "launcher/control/messages.hpp"
#include "launcher/supervise/line_joiner.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// mpirun's standard output and error. A slow reader never blocks mpirun, which must go on watching the job.
// Both streams share one queue, so that lines stay whole where they lead to the same place.
class Console {
 public:
  // After a failed write, all later output to that stream is dropped.
  Console(EventLoop& loop, std::function<void(Stream, int error)> on_failure);

  // A line that another author has left open is ended first. `tag` goes before each new line.
  void write(Stream stream, Author author, std::string_view text, std::string_view tag = {});
  // One of mpirun's own messages.
  void note(std::string_view text);
  // A fault in the network hits many ranks at about the same time. The first to warn of it speaks for all.
  void warn(const std::string& topic, std::string_view text, bool is_said_once = false);

  bool is_idle() const { return queue_.empty() && !failing_; }
  bool is_behind() const { return queued_bytes_ > 4 * output_window; }

 private:
  static constexpr Author mpirun_itself = -1;

  struct Target {
    int fd;
    bool is_file;
    bool has_failed = false;
    LineJoiner lines;
  };
  struct Piece {
    Stream stream;
    std::string text;
    std::size_t written = 0;
  };

  Target& target_of(Stream stream) { return targets_[static_cast<int>(stream)]; }
  void flush();
  void write_part(Piece& piece);

  EventLoop& loop_;
  std::function<void(Stream, int)> on_failure_;
  std::array<Target, 2> targets_;
  bool targets_are_one_;  // as on a terminal, or after 2>&1
  std::deque<Piece> queue_;
  std::size_t queued_bytes_ = 0;
  std::map<std::string, Instant> quiet_until_;  // by topic
  Subscription writable_;
  Subscription failing_;
};

}  // namespace plait
