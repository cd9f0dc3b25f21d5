#include "base/poller.hpp"

#include <gtest/gtest.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <optional>

namespace plait {
namespace {

FileDescriptor readable() { return FileDescriptor(eventfd(1, EFD_CLOEXEC)); }

TEST(Poller, CallsAHandlerOnlyForTheEventsThatItWatches) {
  DeferredErrors errors;
  Poller poller(errors);
  int calls = 0;
  Watched watched(poller, [&] { ++calls; });
  watched.open(FileDescriptor(eventfd(0, EFD_CLOEXEC)), EPOLLIN);
  EXPECT_EQ(poller.dispatch(), 0);
  watched.watch_for(EPOLLIN | EPOLLOUT);
  EXPECT_EQ(poller.dispatch(), 1);
  watched.watch_for(0);
  EXPECT_EQ(poller.dispatch(), 0);
  EXPECT_EQ(calls, 1);
}

TEST(Poller, LetsAHandlerDestroyAnyWatch) {
  DeferredErrors errors;
  Poller poller(errors);
  int calls = 0;
  std::optional<Watched> both[2];
  const auto destroy_both = [&] {
    for (auto& watched : both) watched.reset();
    ++calls;
  };
  for (auto& watched : both) watched.emplace(poller, destroy_both).open(readable(), EPOLLIN);
  poller.dispatch();
  EXPECT_EQ(calls, 1);
}

TEST(DeferredErrors, ThrowAShortageOnceAndAnyOtherErrorForGood) {
  DeferredErrors errors;
  EXPECT_TRUE(errors.attempt([] {}));
  const Instant before = Clock::now();
  errno = EMFILE;
  errors.add_errno("open a file");
  EXPECT_GE(errors.retry_time(), before + DeferredErrors::pause);
  EXPECT_THROW(errors.rethrow(), Shortage);
  EXPECT_TRUE(errors.empty());

  EXPECT_FALSE(errors.attempt([] { throw std::bad_alloc(); }));
  errno = EMFILE;
  errors.add_errno("open a file");
  EXPECT_TRUE(errors.is_broken());
  EXPECT_THROW(errors.rethrow(), std::bad_alloc);
  EXPECT_THROW(errors.rethrow(), std::bad_alloc);
}

}  // namespace
}  // namespace plait
