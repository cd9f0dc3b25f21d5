#pragma once

#include "launcher/supervise/console.hpp"
#include "launcher/supervise/output_patterns.hpp"

namespace plait {

// Turns the ranks' bytes into whole, tagged lines on the console and in files.
class JobOutput {
 public:
  // A longer line goes out in parts, and another rank's line may then come between them.
  static constexpr std::size_t longest_line = 16 << 20;

  JobOutput(EventLoop& loop, Console& console, const JobPlan& job);

  // Each of these throws if a file cannot be made or written.
  void open_files();
  void take(const message::Output& output);
  // Passes on what is left of the lines of ranks whose host was lost.
  void finish();

 private:
  struct File {
    std::string path;
    FileDescriptor descriptor;
    int source_count = 0;
    LineJoiner lines;
  };

  // One stream of one rank.
  struct Source {
    OutputPatterns::Origin origin;
    std::string held;         // the beginning of a line
    bool is_redrawn = false;  // that line has had a carriage return
    File* file = nullptr;
    Subscription impatience;
  };

  Stream destination_of(const Source& source) const;
  bool may_show_unfinished(const Source& source) const;
  void release(Source& source, std::size_t length);
  void write_to_file(const Source& source, std::string_view text);

  EventLoop& loop_;
  Console& console_;
  const JobPlan& job_;
  OutputPatterns patterns_;
  std::optional<int> prompting_rank_;
  std::map<std::string, File> files_;  // by path
  std::deque<Source> sources_;         // two for each rank
};

}  // namespace plait
