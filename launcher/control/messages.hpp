#pragma once

// What mpirun and its daemons say to each other.

#include <string_view>
#include <variant>

#include "launcher/job_plan.hpp"

namespace plait {

enum class Stream : std::uint8_t { out, error };

// The part of a plan that is the same for every host.
struct JobFacts {
  std::string name;  // tells jobs apart, and is no secret
  std::vector<Program> programs;
  Environment environment;
  std::string directory;        // mpirun's
  std::string process_mapping;  // as PMI-1 writes it
  int size = 0;
  int slots = 0;
  int stdin_rank = 0;
  BindingRequest binding;
  AbiChoice abi{};
  unsigned file_mask = 0;  // mpirun's umask
};

// A command that starts the daemons of some hosts.
struct RemoteStart {
  std::vector<int> hosts;
  std::vector<std::string> command;
};

struct RankCard {
  int rank = 0;
  std::string bytes;
};

namespace message {

// From a daemon once a tick, and mpirun's answer.
struct Heartbeat {};

// From mpirun.

// The first message, and the same for all hosts.
struct Facts {
  JobFacts job;
};
struct Setup {
  HostPlan host;
  std::vector<RemoteStart> branches;  // this host's part of the ssh tree
};
struct Input {
  std::string bytes;  // empty: the end
};
struct OutputTaken {
  std::size_t bytes = 0;
};
struct Signal {
  int number = 0;
};
struct BarrierEnded {
  std::string card_table;  // empty after a plain barrier
  Environment published;
};
struct ReportQuestion {};
struct Stop {};     // end the ranks, and pass on their last output
struct Dismiss {};  // kill whatever is left, and exit

// From a daemon.

struct Note {
  std::string text;
};
struct Warning {
  std::string topic;
  std::string text;
};
struct BranchEnded {
  RemoteStart branch;
};
struct Output {
  int rank = 0;
  Stream stream{};
  std::string bytes;  // empty: the end
  int process = 0;    // the rank's
};
struct InputTaken {  // by every rank here that reads it
  std::size_t bytes = 0;
};
struct InputClosed {};
struct BarrierEntered {};  // by the host's first rank
struct BarrierFilled {     // by its last
  std::vector<RankCard> cards;
  Environment published;
};
struct ReportWanted {
  int rank = 0;
  std::string reason;
};
struct ReportAnswer {
  int rank = 0;
  std::string report;
};
struct Failure {
  int status = 1;
  std::string text;
  bool ends_job = true;
  bool is_exit_outside_mpi = false;  // then the user may have asked that the others run on
};
struct RankEnded {
  int rank = 0;
  int status = 0;  // as a shell gives it
};
struct LeftBehind {  // still running when this host finishes
  std::vector<std::string> names;
};
// Every rank here has ended, and its output is sent. Until Stop comes, this waits for what they left behind.
struct Finished {};

}  // namespace message

using Message =
    std::variant<message::Heartbeat, message::Setup, message::Input, message::OutputTaken, message::Signal,
                 message::BarrierEnded, message::ReportQuestion, message::Stop, message::Dismiss,
                 message::Note, message::Warning, message::BranchEnded, message::Output, message::InputTaken,
                 message::BarrierEntered, message::BarrierFilled, message::ReportWanted,
                 message::ReportAnswer, message::Failure, message::RankEnded, message::Finished,
                 message::InputClosed, message::LeftBehind, message::Facts>;

using SendMessage = std::function<void(const Message&)>;

// Output that a daemon may have in flight before it stops reading from its ranks.
inline constexpr std::size_t output_window = 256 << 10;

// Both ends are the same build on the same architecture, so numbers go as they lie in memory.
void encode(const Message& message, std::string& bytes);
// Throws on malformed bytes.
Message decode(std::string_view bytes);

}  // namespace plait
