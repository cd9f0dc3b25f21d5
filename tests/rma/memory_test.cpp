#include <gmock/gmock.h>

#include "rma/attached_memory.hpp"
#include "tests/rma/sim_program.hpp"

namespace plait::rma {
namespace {

Buffer bytes_at(Count address, std::size_t size) {
  return {Layout::displaced(nullptr, address), size, nullptr};
}

TEST(AttachedMemory, HoldsWhatLiesInItsRegionsAndNothingBetweenThem) {
  AttachedMemory memory;
  for (const Count address : {100, 110, 200}) memory.attach(address, 10);
  EXPECT_TRUE(memory.holds(bytes_at(105, 15)));
  EXPECT_FALSE(memory.holds(bytes_at(105, 16)));
  EXPECT_FALSE(memory.holds(bytes_at(99, 2)));
  EXPECT_FALSE(memory.holds(bytes_at(INT64_MAX, 2)));

  const LayoutPtr two_runs = Layout::strided(2, 10, 100, *Layout::of(Element::byte));
  EXPECT_TRUE(memory.holds(two_runs->buffer(Layout::displaced(nullptr, 100), 1)));
  EXPECT_FALSE(memory.holds(two_runs->buffer(Layout::displaced(nullptr, 101), 1)));

  EXPECT_THROW(memory.attach(195, 6), Error);
  EXPECT_THROW(memory.detach(101), Error);
  memory.detach(110);
  EXPECT_FALSE(memory.holds(bytes_at(105, 6)));
}

TEST(WindowMemory, AWindowTooLargeForOneHostFailsOnAllAndLeavesNothing) {
  SimJob job(sim::Scenario::blocked(4, 2));
  job.run([](SimProcess& process) {
    process.make_window({Flavor::allocated, nullptr, process.rank == 3 ? Count{1} << 50 : 8});
  });
  for (const SimProcess& process : job.processes) {
    ASSERT_TRUE(process.failure);
    EXPECT_EQ(process.failure->error_class(), ErrorClass::no_mem);
    EXPECT_THAT(process.failure->what(), testing::HasSubstr("on host1"));
  }
  EXPECT_EQ(job.simulation.shared_bytes(), 0);
}

}  // namespace
}  // namespace plait::rma
