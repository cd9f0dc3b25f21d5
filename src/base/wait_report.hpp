// What a rank waits for, as it tells mpirun, and in words. Ranks are numbered as in the job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace plait {

// One message, one step of a collective, a request that the program itself has to complete, or what a window
// or a file needs of a rank.
struct Awaited {
  enum class Kind : std::uint8_t { receive, send, collective, own_request, in_words };
  enum class State : std::uint8_t { unmatched, connecting, queued, moving, done };
  static constexpr int any = -1;

  Kind kind{};
  State state{};
  static constexpr int stranger = -2;  // a peer of another job, which `words` names

  int peer = any;
  int tag = any;
  std::uint64_t bytes = 0;
  std::uint64_t context = 0;
  std::string comm;
  int peer_in_comm = any;
  std::string words;  // all that is said of a window or a file
};

// A message that has arrived, and that a receive would take but for one thing.
struct NearMiss {
  Awaited message;
  std::string difference;
};

// One thread's call.
struct Wait {
  std::string call;
  double seconds = 0;     // at least
  bool needs_all = true;  // false if any one of `awaited` ends it, or if the call only tests
  std::optional<int> root;
  std::vector<Awaited> awaited;
  std::uint64_t omitted = 0;  // from `awaited`
  std::vector<NearMiss> near_misses;
};

using WaitReport = std::vector<Wait>;

inline auto members(Awaited& m) {
  return std::tie(m.kind, m.state, m.peer, m.tag, m.bytes, m.context, m.comm, m.peer_in_comm, m.words);
}
inline auto members(NearMiss& m) { return std::tie(m.message, m.difference); }
inline auto members(Wait& m) {
  return std::tie(m.call, m.seconds, m.needs_all, m.root, m.awaited, m.omitted, m.near_misses);
}

// Names peers by their distance from one rank, as in "rank+1", which makes a ring's ranks sound alike.
struct Viewpoint {
  int rank;
  int job_size;
};

// Such as "from rank 1 with tag 7 on MPI_COMM_WORLD".
std::string describe_envelope(const Awaited& message, std::optional<Viewpoint> viewpoint = {});

// Lines, without a last newline. They leave out a collective's peers, which depend on its algorithm.
std::string describe_waits(const WaitReport& waits, std::optional<Viewpoint> viewpoint = {});

}  // namespace plait
