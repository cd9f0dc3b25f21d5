#include "base/descriptor_passing.hpp"

#include <gtest/gtest.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <array>

namespace plait {
namespace {

class DescriptorPassing : public testing::Test {
 protected:
  void SetUp() override {
    int ends[2];
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
    near.reset(ends[0]);
    far.reset(ends[1]);
  }
  void send_counter(unsigned value) {
    const FileDescriptor counter(eventfd(value, EFD_CLOEXEC));
    ASSERT_EQ(send_with_descriptor(near.get(), bytes, counter.get()), std::ssize(bytes));
  }
  static eventfd_t value_of(const FileDescriptor& counter) {
    eventfd_t value = 0;
    eventfd_read(counter.get(), &value);
    return value;
  }

  FileDescriptor near;
  FileDescriptor far;
  std::array<std::byte, 3> bytes{};
};

TEST_F(DescriptorPassing, CarriesBytesWithOrWithoutADescriptor) {
  send_counter(7);
  send_with_descriptor(near.get(), bytes, -1);
  EXPECT_EQ(value_of(receive_with_descriptor(far.get(), bytes).descriptor), 7U);
  const Delivery plain = receive_with_descriptor(far.get(), bytes);
  EXPECT_EQ(plain.size, 3);
  EXPECT_FALSE(plain.descriptor || plain.descriptor_dropped);
  EXPECT_EQ(receive_with_descriptor(far.get(), bytes).size, -1);
}

TEST_F(DescriptorPassing, APeekLosesNothingWhenTheTableIsFull) {
  send_counter(7);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit none{0, limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const Delivery peeked = receive_with_descriptor(far.get(), bytes, MSG_PEEK);
  setrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_TRUE(peeked.descriptor_dropped);
  EXPECT_EQ(value_of(receive_with_descriptor(far.get(), bytes).descriptor), 7U);
}

}  // namespace
}  // namespace plait
