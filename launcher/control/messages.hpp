#pragma once

// What mpirun and its daemons say to each other.

#include <string_view>
#include <variant>

#include "base/inspection.hpp"
#include "base/live_profile.hpp"
#include "base/report_channel.hpp"
#include "base/service_wire.hpp"
#include "launcher/job_plan.hpp"

namespace plait {

enum class Stream : std::uint8_t { out, error };

// The part of a plan that is the same for every host.
struct JobFacts {
  std::string name;  // tells jobs apart, and is no secret
  std::vector<Program> programs;
  Environment environment;
  std::string directory;        // mpirun's, or the spawner's
  std::string process_mapping;  // as PMI-1 writes it
  int size = 0;
  int slots = 0;
  int stdin_rank = 0;
  BindingRequest binding;
  AbiChoice abi{};
  unsigned file_mask = 0;  // mpirun's umask
  // As in JobPlan.
  bool slots_are_cores = false;
  std::uint64_t launcher_id = 0;
  int number = 0;
  std::string parent_port;
  bool tolerates_faults = false;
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

// What a debugger needs to attach to a rank.
struct RankImage {
  int rank = 0;
  int process = 0;
  std::string executable;

  bool operator==(const RankImage&) const = default;
};

namespace message {

// From a daemon once a tick, and mpirun's answer.
struct Heartbeat {
  std::int64_t tick = 0;  // the daemon's
};

// From mpirun.

// These two start a job's part on a host. The first is the same for all hosts.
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
struct StackQuestion {};
struct SpawnAnswer {
  int line = 0;
  SpawnNews news;
};
struct Deaths {
  std::vector<Death> deaths;
};
struct Cancel {};   // kill the ranks of one job
struct Stop {};     // end the ranks of all jobs, and pass on their last output
struct Dismiss {};  // kill whatever is left, and exit

// From a daemon.

struct Note {
  std::string text;
};
struct Warning {
  std::string topic;
  std::string text;
  bool is_said_once = false;  // else its topic rests for a while
};
struct Running {  // all ranks of the host at first, and later one whose wrapper has started the program
  std::vector<RankImage> ranks;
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
struct BarrierAwaited {  // by the host's first rank to wait in it
  int number = 0;        // a job's barriers count from 1
};
struct BarrierFilled {  // by its last rank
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
struct StackAnswer {
  int rank = 0;
  ProcessStacks stacks;
};
struct Crashed {
  int rank = 0;
  Crash crash;
  Stack stack;  // empty if the rank has died past its handler
};
struct ProfileSoFar {
  enum class Occasion : std::uint8_t { terminating, ended, finalized };

  int rank = 0;
  Occasion occasion{};
  ProfileCopy profile;  // empty once the rank has finalized, and so has reported it
};
struct Failure {
  int status = 1;
  std::string text;
  bool ends_job = true;
  bool is_exit_outside_mpi = false;  // then the user may have asked that the others run on
  bool is_death = false;             // Died has come before it
};
// Only where faults are tolerated: a rank's MPI process has stopped for good. Its wrapper may still run.
struct Died {
  int rank = 0;
  int status = 0;
  std::string cause;
};
struct SpawnWanted {
  int line = 0;  // of the host's ServiceDesk
  ServiceCall call;
};
struct SpawnLineClosed {
  int line = 0;
  bool keeps_job = false;
};
struct RankEnded {
  int rank = 0;
  int status = 0;    // as a shell gives it
  int barriers = 0;  // that it has entered
};
struct PartEnded {};  // nothing more of this job will come from this host
struct LeftBehind {   // still running when this host finishes
  std::vector<std::string> names;
};
// Every rank here has ended, and its output is sent. Until Stop comes, this waits for what they left behind.
struct Finished {
  std::size_t jobs_seen = 0;  // another may be on its way
};

}  // namespace message

using Message =
    std::variant<message::Heartbeat, message::Setup, message::Input, message::OutputTaken, message::Signal,
                 message::BarrierEnded, message::ReportQuestion, message::Stop, message::Dismiss,
                 message::Note, message::Warning, message::BranchEnded, message::Output, message::InputTaken,
                 message::BarrierAwaited, message::BarrierFilled, message::ReportWanted,
                 message::ReportAnswer, message::StackQuestion, message::StackAnswer, message::Crashed,
                 message::ProfileSoFar, message::Failure, message::RankEnded, message::Finished,
                 message::InputClosed, message::LeftBehind, message::Facts, message::SpawnAnswer,
                 message::Deaths, message::Cancel, message::Died, message::SpawnWanted,
                 message::SpawnLineClosed, message::PartEnded, message::Running>;

struct Envelope {
  Message message;
  int job = 0;  // for a message that concerns one
};

using SendMessage = std::function<void(const Message&)>;

// Output that a daemon may have in flight before it stops reading from its ranks.
inline constexpr std::size_t output_window = 256 << 10;

// Both ends are the same build on the same architecture, so numbers go as they lie in memory.
void encode(const Message& message, int job, std::string& bytes);
// Throws on malformed bytes.
Envelope decode(std::string_view bytes);

}  // namespace plait
