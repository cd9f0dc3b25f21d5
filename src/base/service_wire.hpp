// How the service messages travel. For each matter a rank opens a line to an abstract Unix socket, and sends
// a ServiceCall. News comes back on that line. Each message is a frame: its length, and then its bytes.
#pragma once

#include <cstdint>
#include <optional>

#include "base/codec.hpp"
#include "base/file_descriptor.hpp"
#include "base/service_messages.hpp"

namespace plait {

// What mpirun tells a rank by variables.
namespace service_variable {
inline constexpr const char* socket = "PLAIT_JOB_SERVICE";
inline constexpr const char* launcher = "PLAIT_JOB_LAUNCHER";  // these two are the JobName
inline constexpr const char* job = "PLAIT_JOB_NUMBER";
inline constexpr const char* tolerates_faults = "PLAIT_JOB_TOLERATES_FAULTS";
inline constexpr const char* parent_port = "PLAIT_JOB_PARENT_PORT";
inline constexpr const char* universe_size = "PLAIT_JOB_UNIVERSE_SIZE";  // unset: the host's cores
}  // namespace service_variable

// A process that mpirun has not started runs `mpirun FLAG ITS_ID [unbound]` for its spawns, with two sockets.
// When it exits it shuts the lifeline for writing, and waits for mpirun to close it. If it has left MPI, it
// sends a byte first.
namespace own_mpirun {
inline constexpr const char* flag = "--spawn-for";
inline constexpr const char* unbound = "unbound";  // another launcher has chosen the process's cores
inline constexpr int listener = 3;
inline constexpr int lifeline = 4;
}  // namespace own_mpirun

// A spawn's line ends with one more frame, an empty one, if the caller keeps the new job. Without that the
// job is given up.
struct ServiceCall {
  enum class Matter : std::uint8_t { spawn, deaths, last_words };

  Matter matter{};
  ProcessName caller;
  SpawnRequest request;
  std::string directory;  // the caller's
  std::string last_words;
};

inline auto members(SpawnedProgram& m) { return std::tie(m.arguments, m.most_ranks, m.info); }
inline auto members(SpawnRequest& m) { return std::tie(m.programs, m.parent_port); }
inline auto members(SpawnNews& m) { return std::tie(m.ranks_started, m.failure); }
inline auto members(Death& m) { return std::tie(m.process, m.cause); }
inline auto members(ServiceCall& m) {
  return std::tie(m.matter, m.caller, m.request, m.directory, m.last_words);
}

inline std::string frame_of(const std::string& bytes) { return to_bytes(bytes); }

// Never reads past a frame, so the socket stays readable for as long as another waits.
class FrameReader {
 public:
  // Never blocks. No value: no whole frame has come.
  std::optional<std::string> next(int socket);
  bool has_ended() const { return has_ended_; }

 private:
  std::string bytes_;
  bool has_ended_ = false;
};

std::string new_service_name();
// The listener does not block.
FileDescriptor listen_for_service(const std::string& name);
// The process at the other end of a Unix socket. No value if it is another user's.
std::optional<pid_t> own_users_process(int socket);

}  // namespace plait
