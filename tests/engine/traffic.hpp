#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <random>
#include <vector>

#include "datatype/layout.hpp"
#include "tests/sim/simulation.hpp"

namespace plait::test {

using Bytes = std::vector<std::byte>;

// A random schedule takes ten times as long under AddressSanitizer, so tests run fewer there.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

// Different for every seed, and at every offset.
inline Bytes pattern(std::size_t size, std::size_t seed) {
  static const Bytes noise = [] {
    std::vector<std::uint64_t> words(3 << 17);
    std::generate(words.begin(), words.end(), std::mt19937_64());
    return Bytes(reinterpret_cast<std::byte*>(words.data()), reinterpret_cast<std::byte*>(&words.back()));
  }();
  const auto start = noise.begin() + std::ptrdiff_t(seed * 7919 % (noise.size() - size));
  return {start, start + std::ptrdiff_t(size)};
}

inline Buffer buffer_of(const Bytes& bytes) { return Buffer::dense(bytes.data(), bytes.size()); }

inline bool same(const Bytes& left, const Bytes& right) {
  return left.size() == right.size() &&
         (left.empty() || std::memcmp(left.data(), right.data(), left.size()) == 0);
}

inline sim::LinkModel link_of(double gigabits, int transport = 0) {
  return {.latency = 10e-6,
          .bytes_per_second = gigabits * 125e6,
          .overhead = 1e-6,
          .max_chunk = 1 << 20,
          .transport = transport};
}

inline sim::Scenario two_hosts(std::vector<sim::LinkModel> links) {
  sim::Scenario scenario = sim::Scenario::blocked(2, 1);
  scenario.network = std::move(links);
  return scenario;
}

// Messages that check themselves. Every receive takes any tag, so its data proves the order too. Each buffer
// is overwritten the moment its request completes, which exposes a late read or write.
class Traffic {
 public:
  explicit Traffic(sim::Simulation& simulation) : simulation_(simulation) {}

  struct Shape {
    std::size_t size;
    bool strided_send = false;
    bool strided_receive = false;
    SendMode mode = SendMode::standard;
  };

  void add(int from, int to, const Shape& shape, double send_at = 0, double receive_at = 0) {
    const std::size_t number = ends_.size();
    End& send = ends_.emplace_back(*this, from, pattern(shape.size, number), shape.strided_send);
    End& receive = ends_.emplace_back(*this, to, send.expected, shape.strided_receive);
    unpack(send.expected, send.buffer, 0);
    receive.is_receive = true;
    at(send_at, from, [=, &send](Engine& engine) {
      send.await(engine.send(to, {1, from, int(number)}, send.buffer, shape.mode));
    });
    at(receive_at, to, [=, &receive](Engine& engine) {
      receive.await(&engine.receive(from, {1, from, any_tag}, receive.buffer));
    });
  }

  // Returns the time at which the last request completed.
  double finish() {
    EXPECT_TRUE(simulation_.run_until([&] { return completed_ == ends_.size(); })) << "deadlock";
    const double finished = simulation_.now();
    simulation_.settle();
    for (const End& end : ends_) EXPECT_TRUE(same(end.memory, Bytes(end.memory.size()))) << "a late write";
    for (int rank = 0; rank < simulation_.size(); ++rank) {
      EXPECT_FALSE(simulation_.engine(rank).has_background_work()) << "rank " << rank;
    }
    return finished;
  }

 private:
  struct End final : Waiter {
    End(Traffic& of, int on_rank, Bytes data, bool strided)
        : traffic(of), rank(on_rank), expected(std::move(data)) {
      constexpr Count block = 200;
      const auto size = Count(expected.size());
      const LayoutPtr byte = Layout::of(Element::byte);
      const LayoutPtr body = Layout::strided(size / block, block, 2 * block, *byte);
      const Layout::Block parts[] = {{0, 1, body.get()},
                                     {size / block * 2 * block, size % block, byte.get()}};
      layout = Layout::blocks(parts);
      memory.resize(strided ? 2 * size : size);
      buffer = strided ? layout->buffer(memory.data(), 1) : buffer_of(memory);
    }

    void await(Request* started) {
      request = started;
      if (request == nullptr || request->done()) return resume();
      request->notify(*this);
    }

    void resume() override {
      if (is_receive) {
        Bytes got(request->status.bytes);
        pack(buffer, 0, std::span(got).first(request->accepted_bytes()));
        EXPECT_TRUE(same(got, expected)) << "wrong data in a message of " << expected.size() << " bytes";
      }
      if (request != nullptr) {
        EXPECT_EQ(request->status.error, ErrorClass::success);
        traffic.simulation_.engine(rank).release(*request);
      }
      if (!memory.empty()) std::memset(memory.data(), 0, memory.size());
      ++traffic.completed_;
    }

    Traffic& traffic;
    int rank;
    Bytes expected;
    Bytes memory;
    LayoutPtr layout;
    Buffer buffer;
    Request* request = nullptr;
    bool is_receive = false;
  };

  void at(double time, int rank, const std::function<void(Engine&)>& action) {
    simulation_.at(time, [this, rank, action] {
      action(simulation_.engine(rank));
      simulation_.wake(rank);
    });
  }

  sim::Simulation& simulation_;
  std::deque<End> ends_;
  std::size_t completed_ = 0;
};

// Messages of all kinds between all ranks, over about `seconds`.
inline void add_mixed_traffic(Traffic& traffic, int ranks, int messages, double seconds,
                              std::mt19937_64& random) {
  constexpr std::size_t size_limits[] = {1, 60, 2000, 70'000, 400'000};
  std::uniform_real_distribution<double> pause(0, 2 * seconds / messages);
  double send_at = 0;
  double receive_at = 0;
  for (int i = 0; i < messages; ++i) {
    const Traffic::Shape shape{.size = random() % size_limits[random() % std::size(size_limits)],
                               .strided_send = random() % 4 == 0,
                               .strided_receive = random() % 4 == 0,
                               .mode = random() % 6 == 0 ? SendMode::synchronous : SendMode::standard};
    const int from = int(random() % ranks);
    const int to = random() % 8 == 0 ? from : int((from + 1 + random() % (ranks - 1)) % ranks);
    send_at += pause(random);
    receive_at += pause(random);
    traffic.add(from, to, shape, send_at, receive_at);
  }
}

}  // namespace plait::test
