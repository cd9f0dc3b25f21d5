// The fabric transport over a stand-in library, which passes messages in memory and can run short.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/error.hpp"
#include "tests/transports/test_job.hpp"
#include "transports/fabric/endpoint.hpp"

namespace plait::fabric {
namespace {

using testing::IsEmpty;

struct StandInNetwork {
  struct Message {
    std::uint64_t tag;
    Bytes bytes;
  };

  void acquire(std::string_view what) {
    if (refuses && refuses(what)) throw Shortage(ErrorClass::other, "the stand-in is short");
  }

  std::mutex mutex;  // against the responder threads
  std::deque<std::deque<Message>> inboxes;
  std::function<bool(std::string_view)> refuses;
  bool is_silent = false;
};

class StandInEndpoint final : public Endpoint {
 public:
  explicit StandInEndpoint(StandInNetwork& network) : network_(network) {
    const std::lock_guard lock(network.mutex);
    network.acquire("endpoint");
    number_ = network.inboxes.size();
    network.inboxes.emplace_back();
  }

  std::string address() const override { return std::to_string(number_); }
  Destination resolve(const std::string& address) override {
    const std::lock_guard lock(network_.mutex);
    network_.acquire("address");
    return Destination{std::stoul(address)};
  }
  std::unique_ptr<Registration> register_memory(std::span<std::byte>, Access) override { return nullptr; }
  Post send(Destination destination, Operation& operation) override {
    const std::lock_guard lock(network_.mutex);
    network_.acquire("send");
    if (network_.is_silent) return Post::try_again;
    network_.inboxes.at(static_cast<std::size_t>(destination))
        .push_back({operation.tag, Bytes(operation.bytes.begin(), operation.bytes.end())});
    return Post::done;
  }
  bool receive(Operation& operation) override {
    posted_.push_back(&operation);
    return true;
  }

 private:
  void progress() override {
    const std::lock_guard lock(network_.mutex);
    for (auto& inbox = network_.inboxes[number_]; !inbox.empty(); inbox.pop_front()) {
      const auto receive = std::ranges::find(posted_, inbox.front().tag, &Operation::tag);
      if (receive == posted_.end()) return;
      std::ranges::copy(inbox.front().bytes, (*receive)->bytes.begin());
      complete({*receive, inbox.front().bytes.size(), nullptr});
      posted_.erase(receive);
    }
  }
  bool prepare_to_wait(Wakeups&) override { return false; }

  StandInNetwork& network_;
  std::size_t number_;
  std::vector<Operation*> posted_;
};

class StandInDevice final : public Device {
 public:
  explicit StandInDevice(StandInNetwork& network)
      : Device({.name = "stand-in", .protocol = "stand-in", .max_message = 2048, .max_transfer = 1 << 20}),
        network_(network) {}
  std::unique_ptr<Endpoint> open(Traffic) override { return std::make_unique<StandInEndpoint>(network_); }

 private:
  StandInNetwork& network_;
};

struct StandInJob : StandInNetwork, TestJob {
  explicit StandInJob(const char* connect_timeout = "20")
      : TestJob(
            [this](TransportHost& host, const Settings&) {
              return make_fabric_transport(host, [this] {
                return std::vector<DeviceOpener>{[this] { return std::make_unique<StandInDevice>(*this); }};
              });
            },
            {.one_host = true,
             .settings = {{"PLAIT_CONNECT_TIMEOUT", connect_timeout}},
             .allows_shortages = true}) {}

  void change(const std::function<void()>& step) {
    const std::lock_guard lock(mutex);
    step();
  }
};

TEST(FabricShortages, LoseNothingAtAnyStep) {
  const Bytes data = patterned_bytes(10'000, 1);
  int k = 0;
  for (bool was_refused = true; was_refused && !HasFailure(); ++k) {
    SCOPED_TRACE(k);
    int calls = 0;
    StandInJob job;
    job.change([&] { job.refuses = [&](std::string_view) { return calls++ == k; }; });
    ASSERT_TRUE(job.connect(0, 1));
    job[1].transfers[1].resize(data.size());
    ASSERT_TRUE(job.send(0, job[0].rail_to(1), std::span(data).first(100)));
    ASSERT_EQ(job[0].send_chunk(job[0].rail_to(1), {.transfer = 1, .size = 10'000}, data.data()),
              Post::pending);
    ASSERT_TRUE(job.run_until([&] { return job[1].frames.size() == 1 && job[1].landed.size() == 1; }));
    EXPECT_TRUE(job[1].transfers[1] == data);
    job.change([&] {
      job.refuses = nullptr;
      was_refused = calls > k;
    });
    for (const int rank : {0, 1}) {
      job[rank].poll();
      EXPECT_THAT(job[rank].losses, IsEmpty());
    }
    EXPECT_EQ(job[0].shortages + job[1].shortages, was_refused ? 1U : 0U);
  }
  EXPECT_GT(k, 10);
}

TEST(FabricShortages, OfDescriptorsDoNotCountAgainstThePeer) {
  StandInJob job("1");
  job.change([&] { job.is_silent = true; });
  job[0].transport().connect(1);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit none{1, limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const bool has_thrown = job.run_until([&] { return job[0].shortages == 8; });
  setrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_TRUE(has_thrown);
  EXPECT_TRUE(job[0].transport().awaits_answer(1));
  EXPECT_THAT(job[0].unreachable_peers, IsEmpty());
  job.change([&] { job.is_silent = false; });
  EXPECT_TRUE(job.await_rails(0, 1));
}

}  // namespace
}  // namespace plait::fabric
