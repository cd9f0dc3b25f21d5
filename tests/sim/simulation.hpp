#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "engine/engine.hpp"
#include "tests/sim/allocation_faults.hpp"

namespace plait::sim {

// One way out of a host, or the memory inside it. Times are in seconds.
struct LinkModel {
  double latency = 0;
  double bytes_per_second = 0;  // network: of one host's port, in each direction; memory: of one copy
  double overhead = 0;          // processor time to send a frame, and again to receive it
  std::size_t max_frame = (64 << 10) + 128;
  std::size_t max_chunk = 0;
  int transport = 0;  // links with a higher number are the fallback for those with a lower one
};

struct Scenario {
  std::vector<int> hosts;      // of each rank, numbered in the order of their lowest ranks
  std::vector<int> job_sizes;  // if the ranks are not all one job
  int packages_per_host = 1;
  bool crowded = false;
  bool shared_memory = true;      // false: ranks on one host use the network too
  bool direct_copy = false;       // between ranks on one host
  bool shares_host_table = true;  // false: each rank learns about the network by itself
  LinkModel memory{.latency = 0.2e-6, .bytes_per_second = 8e9, .overhead = 0.05e-6};
  std::vector<LinkModel> network{
      {.latency = 8e-6, .bytes_per_second = 1.25e9, .overhead = 1.5e-6, .max_chunk = 1 << 20}};
  std::uint64_t seed = 1;
  bool shuffle = false;          // adds seeded delays and back-pressure, to try other orders of events
  bool checks_each_step = true;  // the invariants, which takes time in proportion to the requests
  bool delivered_data_may_change = false;  // as a window's may, once the origin of a get has it
  bool survives_deaths = false;            // as with mpirun --with-ft ulfm
  Settings settings = Settings::defaults();

  // `ranks` ranks, `per_host` to a host.
  static Scenario blocked(int ranks, int per_host);
};

class Fabric;

// Many ranks on one thread, in virtual time. A rank runs only when something is delivered to it or it is
// woken, so a missing SharedMemory::wake shows as a deadlock. The same scenario gives the same run.
class Simulation {
 public:
  explicit Simulation(Scenario scenario);
  ~Simulation();

  int size() const;
  Engine& engine(int rank);

  // Lets every rank progress, and goes on until `done`. Returns false if nothing is left to happen first.
  bool run_until(const std::function<bool()>& done);
  // Goes on until nothing is left to happen, and sets every rank's clock to the latest.
  void settle();

  // In seconds: the time of the current event, and a rank's own clock, which its work puts ahead of that.
  double now() const;
  double clock_of(int rank) const;
  void at(double time, std::function<void()> action);
  // For an action that used the rank's engine.
  void wake(int rank);

  // Faults of one network link of one host. Each end of a cut rail notices after a seeded delay of up to
  // `notice`, and what was in flight is partly lost. A stalled link delivers late.
  void cut(int host, int link, double notice);
  void restore(int host, int link);
  void stall(int host, int link, double seconds);
  // The link still connects, but a larger frame or chunk stalls it until it fails.
  void limit_packets(int host, int link, std::size_t bytes);
  void set_speed(int host, int link, double bytes_per_second);

  // Faults of one rank's transports. While it starves, they deliver nothing and throw Shortage now and then.
  void starve(int rank, bool starves);
  // From now on, the rank's transport at this place throws what no engine expects.
  void break_transport(int rank, int place);

  // The rank dies after so many more steps, each of which is a turn to run, or a frame or chunk that it
  // sends. Its connections break, and each other rank has the news after a seeded delay.
  void kill(int rank, long steps = 0);
  bool is_dead(int rank) const;

  // Has every rank open a domain of all ranks. Their numbers as peers follow those of its own job.
  void join_jobs();

  std::uint64_t network_bytes() const;  // that crossed between hosts
  std::uint64_t bytes_sent(int host, int link) const;
  std::size_t shared_bytes() const;  // in live shared regions
  const std::vector<std::string>& warnings() const;

 private:
  std::unique_ptr<Fabric> fabric_;
};

}  // namespace plait::sim
