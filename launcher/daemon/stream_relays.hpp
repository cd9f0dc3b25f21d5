#pragma once

#include <deque>
#include <list>

#include "launcher/control/messages.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// Passes what the ranks print to mpirun. While mpirun is behind it stops reading, which slows the ranks.
class OutputRelay {
 public:
  OutputRelay(EventLoop& loop, SendMessage send) : loop_(loop), send_(std::move(send)) {}

  // Adds the host's next rank.
  void add(int rank, pid_t process, FileDescriptor out, FileDescriptor error);
  void grant(std::size_t bytes);
  // Sends what lies in a rank's pipes now, however far behind mpirun is.
  void drain(int local_rank);
  // Drains and closes all pipes.
  void finish();

  bool all_closed() const { return open_pipes_ == 0; }
  bool is_held_up() const { return in_flight_ >= output_window; }

 private:
  struct Pipe {
    int rank;
    pid_t process;
    Stream stream;
    FileDescriptor end;
    Subscription readable;
  };

  void watch(Pipe& pipe);
  std::size_t relay(Pipe& pipe);
  void drain(Pipe& pipe);
  void close(Pipe& pipe);

  EventLoop& loop_;
  SendMessage send_;
  std::deque<Pipe> pipes_;  // two for each rank
  std::vector<Pipe*> paused_;
  std::size_t open_pipes_ = 0;
  std::size_t in_flight_ = 0;
};

// Feeds mpirun's standard input to the ranks that read it, and tells mpirun how much all their pipes have
// taken.
class InputRelay {
 public:
  InputRelay(EventLoop& loop, SendMessage send) : loop_(loop), send_(std::move(send)) {}

  void add(FileDescriptor pipe) { readers_.push_back({std::move(pipe)}); }
  void feed(std::string piece);

 private:
  struct Reader {
    FileDescriptor pipe;
    std::size_t piece = 0;    // its next, counted from the input's first
    std::size_t written = 0;  // of that piece
    Subscription writable;
  };

  void write_some(Reader& reader);
  void drop_taken_pieces();

  EventLoop& loop_;
  SendMessage send_;
  std::list<Reader> readers_;
  std::deque<std::string> pieces_;
  std::size_t pieces_dropped_ = 0;
};

}  // namespace plait
