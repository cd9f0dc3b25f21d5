#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "base/file_descriptor.hpp"

namespace plait {

struct ReportPacket {
  enum class Kind : std::uint8_t {
    question,  // mpirun to a rank: what are you waiting for?
    answer,    // a rank to mpirun, with its WaitReport as the payload
    collect,   // a rank to mpirun: put the question to all ranks. The payload says why, as text.
    warning,   // a rank to mpirun: a line with a topic, then what to print unless another rank just has
    greeting,  // a rank to its daemon, with a RankGreeting
    crash,     // a rank to its daemon: a Crash, and then a line for the code place of each frame
    profile,   // a rank to its daemon, with the file of its LiveProfile attached
  };

  Kind kind{};
  std::string payload;
  FileDescriptor attachment;
};

// From a process that is starting MPI.
struct RankGreeting {
  pid_t process = 0;
  int reports_bad_accesses = 0;  // SIGSEGV has no handler of the program's
};

struct Crash {
  enum class Cause : int { sent, fault, stack_overflow };

  int signal = 0;
  Cause cause{};
  std::uintptr_t address = 0;  // unless the signal was sent
};

// One end of the socket between a rank and Plait's mpirun that reports and warnings use. No call blocks.
// mpirun takes a rank that does not answer within a second to be outside MPI, and drops late answers.
class ReportChannel {
 public:
  static constexpr const char* variable = "PLAIT_JOB_REPORT_FD";
  static constexpr std::size_t largest_payload = 64 << 10;

  explicit ReportChannel(FileDescriptor socket) : socket_(std::move(socket)) {}
  // A rank's end, by the value of `variable`, and a copy of it. There is none under another launcher.
  static std::optional<int> socket_numbered(std::string_view number);
  static std::optional<ReportChannel> inherited(const Environment& environment);

  // Readable when a packet waits. Negative once receive() has found the other end closed.
  int descriptor() const { return socket_.get(); }
  // Returns false if the payload is too large, or the other end is gone or far behind.
  bool send(ReportPacket::Kind kind, std::string_view payload = {});
  // For a rank that has sent too little yet to fill the socket.
  void send_file(ReportPacket::Kind kind, int file);
  std::optional<ReportPacket> receive();

 private:
  FileDescriptor socket_;
};

}  // namespace plait
