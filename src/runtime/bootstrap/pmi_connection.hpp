#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/pmi_message.hpp"

namespace plait {

// By a process that has started this one, as a rule. Only Plait's mpirun can tell.
struct RankIsTaken : Error {
  using Error::Error;
};

// A process that has become a rank sets this to its id, for its descendants.
inline constexpr const char* rank_process_variable = "PLAIT_JOB_RANK_PROCESS";

// Whether PMI_FD names a launcher's socket that this process was started with.
bool has_inherited_pmi_socket(const Environment& environment);
// Whether the launcher waits for a call instead, as Hydra does under -pmi-port.
bool offers_pmi_port(const Environment& environment);
// Empty unless the descriptor is a Unix socket whose other end has such a name.
std::string abstract_name_of_peer(int descriptor);

// A rank's end of the PMI-1 socket. All but post() throw if the launcher is gone or says no.
class PmiConnection {
 public:
  explicit PmiConnection(const Environment& environment);
  // For a request that makes nobody a rank. The socket stays open.
  static PmiConnection borrowing(int socket);

  int rank() const { return rank_; }
  int size() const { return size_; }
  int descriptor() const { return socket_.get(); }

  // Safe on any thread. Returns whether the line went out.
  bool post(const std::string& line) const;
  void send(const std::string& line) const;
  // The answer, which must be the command `expected`, if it has arrived.
  std::optional<PmiMessage> poll_answer(std::string_view expected);
  PmiMessage ask(const std::string& line, std::string_view expected);

  // The descriptor that came with the last answer.
  FileDescriptor take_attachment() { return std::move(attachment_); }

 private:
  PmiConnection() = default;

  void join_by_descriptor(const Environment& environment);
  void join_by_port(const Environment& environment);
  PmiMessage await_answer(std::string_view expected);
  bool receive_some();

  int rank_ = 0;
  int size_ = 0;
  FileDescriptor socket_;
  FileDescriptor attachment_;
  PmiReader reader_;
};

}  // namespace plait
