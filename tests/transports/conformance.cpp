#include "tests/transports/conformance.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>

#include <algorithm>
#include <cstdio>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/text.hpp"
#ifdef PLAIT_TEST_SHM
#include "transports/shm/shm.hpp"
#endif
#ifdef PLAIT_TEST_TCP
#include "transports/tcp/tcp.hpp"
#endif

namespace plait {
namespace {

std::string tested_name;
std::string tested_plugin;
std::vector<FileDescriptor> tested_hosts;

// TEST_NETWORK_NAMESPACES may name a namespace file for each rank, separated by blanks.
void open_hosts() {
  for (const std::string& path : split(current_environment()["TEST_NETWORK_NAMESPACES"], " ")) {
    tested_hosts.emplace_back(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path));
  }
}

void enter_host(int rank) { checked(setns(tested_hosts.at(rank).get(), CLONE_NEWNET), "enter a host"); }

std::unique_ptr<Transport> create_from_plugin(TransportHost& host) {
  void* const library = dlopen(tested_plugin.c_str(), RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, "plait_transport_plugin") : nullptr;
  if (symbol == nullptr) fail("cannot load the plug-in: {}", dlerror());
  return static_cast<const TransportPlugin*>(symbol)->create(host, tested_name);
}

std::unique_ptr<Transport> create_tested(TransportHost& host, [[maybe_unused]] const Settings& settings) {
  if (!tested_plugin.empty()) return create_from_plugin(host);
#ifdef PLAIT_TEST_SHM
  if (tested_name == "shm") return make_shm_transport(host, settings);
#endif
#ifdef PLAIT_TEST_TCP
  if (tested_name == "tcp") return make_tcp_transport(host, settings);
#endif
  fail("{} is not built in; name its plug-in file too", tested_name);
}

}  // namespace

TestJob make_job(TestJobOptions options) {
  options.one_host = tested_hosts.empty();
  if (!options.one_host) options.enter = enter_host;
  return TestJob(create_tested, std::move(options));
}

void ConnectedPair::expect_every_rail_works() {
  for (TestRank* from : {&sender, &receiver}) {
    TestRank& to = job[1 - from->rank()];
    for (Rail* rail : from->rails_to(to.rank())) {
      const Bytes frame = patterned_bytes(100, reinterpret_cast<std::uintptr_t>(rail));
      to.frames.clear();
      ASSERT_TRUE(job.send(from->rank(), *rail, frame));
      ASSERT_TRUE(job.run_until([&] { return !to.frames.empty(); })) << rail->traits().name;
      EXPECT_EQ(to.frames.front().bytes, frame);
    }
  }
}

std::size_t ConnectedPair::fill_rail() {
  const std::size_t size = rail().traits().max_frame;
  const std::size_t too_many = (std::size_t{256} << 20) / size;
  std::size_t sent = 0;
  for (int refusals = 0; refusals < 10 && sent < too_many;) {
    if (sender.try_send(rail(), patterned_bytes(size, sent))) {
      ++sent;
      refusals = 0;
    } else {
      ++refusals;
      sender.poll();
    }
  }
  EXPECT_LT(sent, too_many) << "the transport buffers without bound";
  return sent;
}

ChunkedSend::ChunkedSend(TestRank& from, int to, std::uint64_t transfer, std::span<const std::byte> data,
                         std::size_t chunk_size)
    : from_(from), to_(to), data_(data), chunk_size_(chunk_size), next_{.transfer = transfer, .attempt = 7} {}

bool ChunkedSend::post_more() {
  for (bool taken = true; std::exchange(taken, false);) {
    for (Rail* rail : from_.rails_to(to_)) {
      if (next_.offset == data_.size()) return true;
      next_.size = std::min({chunk_size_, rail->traits().max_chunk, data_.size() - next_.offset});
      const Post post = from_.send_chunk(*rail, next_, data_.data() + next_.offset);
      if (post != Post::done && post != Post::pending) continue;
      next_.offset += next_.size;
      ++chunks_;
      taken = true;
    }
  }
  return next_.offset == data_.size();
}

}  // namespace plait

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc != 2 && argc != 3) {
    std::fputs("usage: transport_conformance NAME [PLUG-IN FILE] [--gtest_filter=...]\n", stderr);
    return 2;
  }
  plait::tested_name = argv[1];
  if (argc == 3) plait::tested_plugin = argv[2];
  try {
    plait::open_hosts();
    return RUN_ALL_TESTS();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "transport_conformance: %s\n", error.what());
    return 1;
  }
}
