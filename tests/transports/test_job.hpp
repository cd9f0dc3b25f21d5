// Several ranks of one transport in one process, on one thread. Each rank is a TransportHost that records
// what it is told, and fails the running test when the transport breaks a rule of plait/transport.hpp.
#pragma once

#include <poll.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/secret.hpp"
#include "base/settings.hpp"
#include "plait/transport.hpp"

namespace plait {

using Bytes = std::vector<std::byte>;
using TransportFactory = std::function<std::unique_ptr<Transport>(TransportHost&, const Settings&)>;

// Bytes that differ from place to place and from seed to seed.
Bytes patterned_bytes(std::size_t size, std::uint64_t seed);

struct TestJobOptions {
  int ranks = 2;
  bool one_host = false;
  int bulk_threads = 0;
  Environment settings;  // on top of the process's own PLAIT_* variables
  // Runs before every call into a rank's transport that the job makes, for example to enter its namespace.
  std::function<void(int rank)> enter;
  std::function<void()> before_thread;  // may throw, as if the thread could not start
  bool allows_shortages = false;        // a poll that throws one counts it, and does not fail the test
};

class TestJob;

class TestRank final : public TransportHost, private Wakeups {
 public:
  enum class Habit : std::uint8_t {
    polls,
    computes,       // makes no call
    sleeps,         // polls only when what it armed for has happened
    sleeps_deeply,  // the same, but deaf to timers that are too slow to stand in for a descriptor
  };
  struct Frame {
    Rail* rail;
    Bytes bytes;
  };
  struct Loss {
    Rail* rail;
    std::string cause;
  };

  TestRank(TestJob& job, int rank);
  ~TestRank();

  Transport& transport();
  void destroy_transport();
  bool is_running() const { return transport_ != nullptr; }

  bool poll();
  bool step();  // polls if the rank's habit lets it
  void set_habit(Habit habit);
  // Whether the code that runs is the transport's, in a poll.
  bool is_in_transport() const { return polling_ && !in_host_call_; }
  bool is_asleep() const { return asleep_; }
  bool is_woken();  // whether what a sleeper armed for has happened

  std::vector<Rail*> rails_to(int peer) const;  // those that are up, oldest first
  Rail& rail_to(int peer) const { return *rails_to(peer).at(0); }
  bool try_send(Rail& rail, std::span<const std::byte> frame);  // reserves and commits, but does not flush
  Post send_chunk(Rail& rail, const ChunkHeader& header, const std::byte* data);
  void close(Rail& rail);

  std::vector<Frame> frames;
  std::vector<Loss> losses;
  std::map<int, std::string> unreachable_peers;
  std::vector<std::string> warnings;
  std::map<std::uint64_t, Bytes> transfers;  // where chunks land; those of other transfers are discarded
  std::vector<ChunkHeader> landed;
  std::size_t shortages = 0;
  std::size_t chunks_offered = 0;  // calls of chunk_destination
  std::size_t chunks_pending = 0;  // sent, and still read by the transport
  std::function<void(Rail&)> on_rail_up;
  std::function<void(Rail&, std::span<const std::byte>)> on_frame;  // if set, `frames` is not filled

  int rank() const override { return rank_; }
  int size() const override;
  std::string_view host_name(int rank) const override;
  bool is_local(int rank) const override;
  std::string_view address_of(int rank) const override;
  std::span<const std::byte, 32> secret() const override;
  std::string_view setting(std::string_view name) const override;
  void warn(std::string_view message) override;
  bool sleepers_fence_for_all() const override { return false; }
  int bulk_threads() const override;
  std::thread start_thread(std::function<void()> body) override;

 private:
  friend class TestJob;

  void rail_up(Rail& rail) override;
  void rail_down(Rail& rail, std::string_view cause) override;
  void unreachable(int peer, std::string_view cause) override;
  void frame_arrived(Rail& rail, std::span<const std::byte> frame) override;
  std::byte* chunk_destination(Rail& rail, const ChunkHeader& header) override;
  void chunk_landed(Rail& rail, const ChunkHeader& header) override;
  void chunk_sent(Rail& rail, const ChunkHeader& header) override;
  void watch(int descriptor, short poll_events) override;
  void wake_after(std::chrono::nanoseconds delay) override;

  void expect_up(const Rail& rail, const char* call) const;
  void forget(Rail& rail);
  void fall_asleep();
  void wake_up();

  TestJob& job_;
  int rank_;
  std::string host_name_;
  std::string address_;
  std::unique_ptr<Transport> transport_;
  std::vector<Rail*> rails_;
  std::map<const Rail*, std::size_t> pending_by_rail_;
  bool polling_ = false;
  bool in_host_call_ = false;
  Habit habit_ = Habit::polls;
  bool asleep_ = false;
  std::vector<pollfd> watched_;
  Instant alarm_;
};

class TestJob {
 public:
  static constexpr std::chrono::seconds patience{30};

  explicit TestJob(const TransportFactory& factory, TestJobOptions options = {});

  TestRank& operator[](int rank) { return *ranks_.at(rank); }
  int size() const { return options_.ranks; }

  // Steps every rank until `done` holds. False if time ran out.
  [[nodiscard]] bool run_until(const std::function<bool()>& done, Duration limit = patience);
  void run_for(Duration span);
  // Connects `from` to `to`, and waits until both know the same rails and no more come.
  [[nodiscard]] bool connect(int from, int to);
  [[nodiscard]] bool await_rails(int a, int b);
  // Sends one frame, running the job while there is no room.
  [[nodiscard]] bool send(int from, Rail& rail, std::span<const std::byte> frame);
  [[nodiscard]] bool shut_down();

 private:
  friend class TestRank;

  TestJobOptions options_;
  Settings settings_;
  Secret secret_ = Secret::random();
  std::vector<std::unique_ptr<TestRank>> ranks_;
};

}  // namespace plait
