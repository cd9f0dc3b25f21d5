#include "tests/transports/test_job.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"

namespace plait {

using namespace std::chrono_literals;

namespace {

class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag), before_(std::exchange(flag, true)) {}
  Raised(const Raised&) = delete;
  ~Raised() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

}  // namespace

Bytes patterned_bytes(std::size_t size, std::uint64_t seed) {
  Bytes bytes(size);
  std::byte* const data = bytes.data();
  std::uint64_t word = seed;
  for (std::size_t at = 0; at < size; at += sizeof word) {
    word = word * 6364136223846793005U + 1442695040888963407U;
    std::memcpy(data + at, &word, size - at < sizeof word ? size - at : sizeof word);
  }
  return bytes;
}

TestRank::TestRank(TestJob& job, int rank)
    : job_(job), rank_(rank), host_name_("host" + std::to_string(job.options_.one_host ? 0 : rank)) {}

TestRank::~TestRank() { destroy_transport(); }

Transport& TestRank::transport() {
  if (job_.options_.enter) job_.options_.enter(rank_);
  return *transport_;
}

void TestRank::destroy_transport() {
  wake_up();
  if (job_.options_.enter) job_.options_.enter(rank_);
  transport_.reset();
  rails_.clear();
}

bool TestRank::poll() {
  const Raised polling(polling_);
  try {
    return transport().poll();
  } catch (const Shortage&) {
    if (!job_.options_.allows_shortages) throw;
    ++shortages;
    return false;
  }
}

bool TestRank::step() {
  if (!is_running() || habit_ == Habit::computes) return false;
  if (asleep_ && !is_woken()) return false;
  wake_up();
  const bool moved = poll();
  if (!moved && habit_ != Habit::polls) fall_asleep();
  return moved;
}

void TestRank::set_habit(Habit habit) {
  wake_up();
  habit_ = habit;
}

void TestRank::fall_asleep() {
  watched_.clear();
  alarm_ = Instant::max();
  asleep_ = transport().arm(*this);
  if (!asleep_) transport().disarm();
}

bool TestRank::is_woken() {
  return Clock::now() >= alarm_ || ::poll(watched_.data(), watched_.size(), 0) > 0;
}

void TestRank::wake_up() {
  if (std::exchange(asleep_, false)) transport().disarm();
}

void TestRank::watch(int descriptor, short poll_events) { watched_.push_back({descriptor, poll_events, 0}); }

void TestRank::wake_after(std::chrono::nanoseconds delay) {
  if (habit_ != Habit::sleeps_deeply || delay <= 2ms) alarm_ = std::min(alarm_, Clock::now() + delay);
}

std::vector<Rail*> TestRank::rails_to(int peer) const {
  std::vector<Rail*> rails = rails_;
  std::erase_if(rails, [&](const Rail* rail) { return rail->peer() != peer; });
  return rails;
}

bool TestRank::try_send(Rail& rail, std::span<const std::byte> frame) {
  if (job_.options_.enter) job_.options_.enter(rank_);
  std::byte* const room = rail.reserve(frame.size());
  if (room == nullptr) return false;
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(room) % 8, 0U) << "reserve must align to 8 bytes";
  std::memcpy(room, frame.data(), frame.size());
  rail.commit(frame.size());
  return true;
}

Post TestRank::send_chunk(Rail& rail, const ChunkHeader& header, const std::byte* data) {
  if (job_.options_.enter) job_.options_.enter(rank_);
  const Post post = rail.send_chunk(header, data);
  if (post == Post::pending) {
    ++chunks_pending;
    ++pending_by_rail_[&rail];
  }
  return post;
}

void TestRank::close(Rail& rail) {
  if (job_.options_.enter) job_.options_.enter(rank_);
  rail.close();
  forget(rail);
}

void TestRank::forget(Rail& rail) {
  std::erase(rails_, &rail);
  chunks_pending -= std::exchange(pending_by_rail_[&rail], 0);
}

int TestRank::size() const { return job_.size(); }
std::string_view TestRank::host_name(int rank) const { return job_[rank].host_name_; }
bool TestRank::is_local(int rank) const { return host_name(rank) == host_name_; }
std::string_view TestRank::address_of(int rank) const { return job_[rank].address_; }
std::span<const std::byte, 32> TestRank::secret() const { return job_.secret_.bytes(); }
int TestRank::bulk_threads() const { return job_.options_.bulk_threads; }

void TestRank::warn(std::string_view message) { warnings.emplace_back(message); }

std::thread TestRank::start_thread(std::function<void()> body) {
  if (job_.options_.before_thread) job_.options_.before_thread();
  return std::thread(std::move(body));
}

std::string_view TestRank::setting(std::string_view name) const {
  const auto found = job_.options_.settings.find(name);
  return found == job_.options_.settings.end() ? std::string_view{} : found->second;
}

void TestRank::expect_up(const Rail& rail, const char* call) const {
  EXPECT_TRUE(polling_) << call << " outside poll";
  EXPECT_EQ(std::count(rails_.begin(), rails_.end(), &rail), 1) << call << " on a rail that is not up";
}

void TestRank::rail_up(Rail& rail) {
  const Raised in_host_call(in_host_call_);
  rails_.push_back(&rail);
  expect_up(rail, "rail_up");
  if (on_rail_up) on_rail_up(rail);
}

void TestRank::rail_down(Rail& rail, std::string_view cause) {
  const Raised in_host_call(in_host_call_);
  expect_up(rail, "rail_down");
  forget(rail);
  losses.push_back({&rail, std::string(cause)});
}

void TestRank::unreachable(int peer, std::string_view cause) {
  const Raised in_host_call(in_host_call_);
  EXPECT_TRUE(polling_) << "unreachable outside poll";
  EXPECT_TRUE(unreachable_peers.emplace(peer, cause).second) << "unreachable twice";
}

void TestRank::frame_arrived(Rail& rail, std::span<const std::byte> frame) {
  const Raised in_host_call(in_host_call_);
  expect_up(rail, "frame_arrived");
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(frame.data()) % 8, 0U) << "a frame must be aligned to 8 bytes";
  if (on_frame) return on_frame(rail, frame);
  frames.push_back({&rail, Bytes(frame.data(), frame.data() + frame.size())});
}

std::byte* TestRank::chunk_destination(Rail& rail, const ChunkHeader& header) {
  const Raised in_host_call(in_host_call_);
  expect_up(rail, "chunk_destination");
  ++chunks_offered;
  const auto found = transfers.find(header.transfer);
  if (found == transfers.end()) return nullptr;
  const bool fits = header.offset + header.size <= found->second.size();
  EXPECT_TRUE(fits) << "a chunk's header changed on the way";
  return fits ? found->second.data() + header.offset : nullptr;
}

void TestRank::chunk_landed(Rail& rail, const ChunkHeader& header) {
  const Raised in_host_call(in_host_call_);
  expect_up(rail, "chunk_landed");
  landed.push_back(header);
}

void TestRank::chunk_sent(Rail& rail, const ChunkHeader& /*header*/) {
  const Raised in_host_call(in_host_call_);
  expect_up(rail, "chunk_sent");
  ASSERT_GT(pending_by_rail_[&rail], 0U) << "chunk_sent with no chunk pending";
  --pending_by_rail_[&rail];
  --chunks_pending;
}

TestJob::TestJob(const TransportFactory& factory, TestJobOptions options) : options_(std::move(options)) {
  options_.settings.merge(current_environment());
  std::vector<std::string> unknown_names;
  settings_ = Settings::read(options_.settings, unknown_names);
  for (int rank = 0; rank < size(); ++rank) ranks_.push_back(std::make_unique<TestRank>(*this, rank));
  for (const auto& rank : ranks_) {
    if (options_.enter) options_.enter(rank->rank());
    rank->transport_ = factory(*rank, settings_);
    rank->address_ = rank->transport_->address();
  }
}

bool TestJob::run_until(const std::function<bool()>& done, Duration limit) {
  const Instant deadline = Clock::now() + limit;
  int idle_rounds = 0;
  while (!done()) {
    if (Clock::now() > deadline) return false;
    ++idle_rounds;
    for (const auto& rank : ranks_) {
      if (rank->step()) idle_rounds = 0;
    }
    if (idle_rounds > 50) std::this_thread::sleep_for(200us);
  }
  return true;
}

void TestJob::run_for(Duration span) {
  std::ignore = run_until([] { return false; }, span);
}

bool TestJob::connect(int from, int to) {
  (*this)[from].transport().connect(to);
  return await_rails(from, to);
}

bool TestJob::await_rails(int a, int b) {
  std::size_t count = 0;
  Instant changed = Clock::now();
  return run_until([&] {
    const std::size_t now = (*this)[a].rails_to(b).size();
    if (std::exchange(count, now) != now) changed = Clock::now();
    return count > 0 && count == (*this)[b].rails_to(a).size() && Clock::now() - changed > 20ms;
  });
}

bool TestJob::send(int from, Rail& rail, std::span<const std::byte> frame) {
  return run_until([&] { return (*this)[from].try_send(rail, frame); });
}

bool TestJob::shut_down() {
  return run_until([&] {
    for (const auto& rank : ranks_) {
      if (rank->is_running() && rank->transport().shut_down()) rank->destroy_transport();
    }
    return std::none_of(ranks_.begin(), ranks_.end(), [](const auto& rank) { return rank->is_running(); });
  });
}

}  // namespace plait
