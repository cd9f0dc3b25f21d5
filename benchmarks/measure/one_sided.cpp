// One-sided tests between two ranks. Rank 0 of the pair acts on rank 1, which only waits, except between
// fences.

#include <algorithm>

#include "benchmarks/common/curve.hpp"
#include "benchmarks/common/median.hpp"
#include "benchmarks/measure/messages.hpp"
#include "benchmarks/measure/timing.hpp"
#include "benchmarks/measure/window.hpp"

namespace plait::bench {
namespace {

constexpr int origin_rank = 0;
constexpr int target_rank = 1;

using Memory = Window::Memory;
using Epochs = Window::Epochs;

void require_pattern(std::span<const std::byte> bytes, Seed seed) {
  if (const auto wrong = find_wrong_byte(bytes, seed)) fail("wrong data at byte {}", *wrong);
}

// Equal blocks on each rank, and a window with room for as many.
template <class Value>
class WindowTrial : public Trial {
 public:
  WindowTrial(const Context& context, std::size_t count, std::size_t length, Memory memory, Epochs epochs)
      : team(context.team),
        blocks(context.options, count, length),
        window(team, count * length * sizeof(Value), memory, epochs) {}

  bool is_passive() const override { return team.rank == target_rank; }

 protected:
  std::span<Value> all_blocks() const { return {blocks.data(), blocks.count() * blocks.length()}; }

  Team team;
  Blocks<Value> blocks;
  Window window;
};

// Each block goes to its own place in the other rank's window.
class PutTrial : public WindowTrial<std::byte> {
 public:
  using WindowTrial::WindowTrial;

  void prepare(std::uint64_t batch) override {
    batch_ = batch;
    fill_bytes(all_blocks(), make_seed(batch, team.rank, 0));
  }

 protected:
  void put_blocks() const {
    const int size = blocks.length();
    for (std::size_t i = 0; i < blocks.count(); ++i) {
      MPI_Put(blocks.data(i), size, MPI_BYTE, peer(), static_cast<MPI_Aint>(i) * size, size, MPI_BYTE,
              window.handle());
    }
  }

  void check_arrivals() const {
    window.visit([&](std::span<std::byte> own) { require_pattern(own, make_seed(batch_, peer(), 0)); });
  }

 private:
  int peer() const { return 1 - team.rank; }

  std::uint64_t batch_ = 0;
};

class FlushedPuts final : public PutTrial {
 public:
  FlushedPuts(const Context& context, std::size_t count, std::size_t size, Memory memory)
      : PutTrial(context, count, size, memory, Epochs::lock_all) {}

  Duration round(std::uint64_t /*number*/) override {
    put_blocks();
    MPI_Win_flush(target_rank, window.handle());
    return {};
  }

  void verify() override {
    if (team.rank == target_rank) check_arrivals();
  }
};

class FencedPuts final : public PutTrial {
 public:
  FencedPuts(const Context& context, std::size_t size)
      : PutTrial(context, 1, size, Memory::allocated, Epochs::fences) {}

  bool is_passive() const override { return false; }

  Duration round(std::uint64_t /*number*/) override {
    put_blocks();
    MPI_Win_fence(0, window.handle());
    return {};
  }

  void verify() override {
    check_arrivals();
    MPI_Win_fence(0, window.handle());  // a load and a put may not meet in one epoch
  }
};

class LockedGet final : public WindowTrial<std::byte> {
 public:
  LockedGet(const Context& context, std::size_t size)
      : WindowTrial(context, 1, size, Memory::allocated, Epochs::single_locks) {}

  void prepare(std::uint64_t batch) override {
    seed_ = make_seed(batch, target_rank, 0);
    if (team.rank == target_rank) window.visit([&](std::span<std::byte> own) { fill_bytes(own, seed_); });
  }

  Duration round(std::uint64_t /*number*/) override {
    MPI_Win_lock(MPI_LOCK_SHARED, target_rank, 0, window.handle());
    MPI_Get(blocks.data(), blocks.length(), MPI_BYTE, target_rank, 0, blocks.length(), MPI_BYTE,
            window.handle());
    MPI_Win_unlock(target_rank, window.handle());
    return {};
  }

  void verify() override {
    if (team.rank == origin_rank) require_pattern(blocks[0], seed_);
  }

 private:
  Seed seed_ = 0;
};

class FetchAndAdd final : public WindowTrial<std::int64_t> {
 public:
  FetchAndAdd(const Context& context, Memory memory) : WindowTrial(context, 1, 1, memory, Epochs::lock_all) {}

  Duration round(std::uint64_t /*number*/) override {
    static constexpr std::int64_t one = 1;
    std::int64_t& fetched = *blocks.data();
    MPI_Fetch_and_op(&one, &fetched, MPI_INT64_T, target_rank, 0, MPI_SUM, window.handle());
    MPI_Win_flush(target_rank, window.handle());
    if (fetched != added_) fail("wrong data: fetched {} after {} additions", fetched, added_);
    ++added_;
    return {};
  }

 private:
  std::int64_t added_ = 0;
};

// The terms are powers of two, so that the sums are known exactly after any number of rounds.
class Accumulation final : public WindowTrial<float> {
 public:
  Accumulation(const Context& context, std::size_t size)
      : WindowTrial(context, 1, size / sizeof(float), Memory::allocated, Epochs::lock_all) {}

  void prepare(std::uint64_t batch) override {
    additions_ = 0;
    fill_numbers(blocks[0], make_seed(batch, origin_rank, 0));
    for (float& term : blocks[0]) term = static_cast<float>(1 << (static_cast<int>(term) % 31));
    window.visit([](std::span<std::byte> own) { std::ranges::fill(own, std::byte{0}); });
  }

  Duration round(std::uint64_t /*number*/) override {
    MPI_Accumulate(blocks.data(), blocks.length(), MPI_FLOAT, target_rank, 0, blocks.length(), MPI_FLOAT,
                   MPI_SUM, window.handle());
    MPI_Win_flush(target_rank, window.handle());
    ++additions_;
    return {};
  }

  void verify() override {
    constexpr std::uint64_t most_that_count = 1 << 24;  // later ones are rounded away
    MPI_Bcast(&additions_, 1, MPI_UINT64_T, origin_rank, team.comm);
    if (team.rank != target_rank) return;
    const auto factor = static_cast<float>(std::min(additions_, most_that_count));
    window.visit([&](std::span<std::byte> own) {
      const auto* sums = reinterpret_cast<const float*>(own.data());
      for (int i = 0; i < blocks.length(); ++i) {
        if (sums[i] != factor * blocks[0][i]) fail("wrong data at float {}", i);
      }
    });
  }

 private:
  std::uint64_t additions_ = 0;
};

template <Memory memory>
double put_time(const Context& context, std::size_t size) {
  FlushedPuts trial(context, 1, size, memory);
  return seconds_per_round(context, trial) * 1e6;
}

template <Memory memory>
double put_rate(const Context& context, std::size_t size) {
  const int count = messages_in_flight(context.options, size);
  FlushedPuts trial(context, count, size, memory);
  return count / seconds_per_round(context, trial) / 1e6;
}

template <Memory memory>
double put_bandwidth(const Context& context, std::size_t size) {
  return put_rate<memory>(context, size) * static_cast<double>(size);
}

template <class SizedTrial>
double round_time(const Context& context, std::size_t size) {
  SizedTrial trial(context, size);
  return seconds_per_round(context, trial) * 1e6;
}

double accumulate_time(const Context& context, std::size_t size) {
  if (size % sizeof(float) != 0) throw UnfitSize{"it is not a whole number of floats"};
  return round_time<Accumulation>(context, size);
}

template <Memory memory>
double fetch_add_time(const Context& context, std::size_t /*size*/) {
  FetchAndAdd trial(context, memory);
  return seconds_per_round(context, trial) * 1e6;
}

void compute_for(Duration span) {
  for (const Instant end = Clock::now() + span; Clock::now() < end;) {
  }
}

// The target comes last, lest it still be waiting in the barrier, and answer from there.
void leave_barrier_together(const Team& team) {
  MPI_Barrier(team.comm);
  if (team.rank == target_rank) compute_for(std::chrono::milliseconds{1});
  MPI_Barrier(team.comm);
}

double busy_fetch_add_time(const Context& context, std::size_t /*size*/) {
  constexpr std::chrono::milliseconds busy_time{250};
  constexpr int trials = 5;
  const Team& team = context.team;
  FetchAndAdd fetch_and_add(context, Memory::created);
  if (team.rank == origin_rank)
    fetch_and_add.round(0);  // a library may put off its locks until the first use
  std::vector<double> samples;
  for (int trial = 0; trial < trials; ++trial) {
    leave_barrier_together(team);
    const Instant start = Clock::now();
    if (team.rank == origin_rank) fetch_and_add.round(0);
    if (team.rank == target_rank) compute_for(busy_time);
    samples.push_back(to_seconds(Clock::now() - start));
  }
  double seconds = median(samples);
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, origin_rank, team.comm);
  return seconds * 1e6;
}

}  // namespace

std::vector<Test> one_sided_tests() {
  using enum Test::Ranks;
  using enum Window::Memory;
  return {
      {"put", "a put and its flush", pair, "bytes", "1-4M", unit::microseconds, put_time<allocated>},
      {"put_bw", "many puts, with one flush for them all", pair, "bytes", "1-4M", unit::bandwidth,
       put_bandwidth<allocated>},
      {"put_rate", "as put_bw, in millions of puts a second", pair, "bytes", "1-4K", unit::rate,
       put_rate<allocated>},
      {"fetch_add", "a fetch-and-add of 8 bytes and its flush", pair, "", "", unit::microseconds,
       fetch_add_time<allocated>},
      {"accumulate", "a sum of floats into the window, and its flush", pair, "bytes", "4-4M",
       unit::microseconds, accumulate_time},
      {"lock_get", "a shared lock, a get and the unlock", pair, "bytes", "1-4M", unit::microseconds,
       round_time<LockedGet>},
      {"put_fence", "a put each way and a fence", pair, "bytes", "1-4M", unit::microseconds,
       round_time<FencedPuts>},
      {"created_put", "as put, on MPI_Win_create memory", pair, "bytes", "1-4M", unit::microseconds,
       put_time<created>},
      {"created_put_bw", "as put_bw, on MPI_Win_create memory", pair, "bytes", "1-4M", unit::bandwidth,
       put_bandwidth<created>},
      {"created_fetch_add", "as fetch_add, on MPI_Win_create memory", pair, "", "", unit::microseconds,
       fetch_add_time<created>},
      {"busy_fetch_add", "as created_fetch_add, while the target computes for 0.25 s", pair, "", "",
       unit::microseconds, busy_fetch_add_time},
  };
}

}  // namespace plait::bench
