#include "transports/tcp/bulk_tuner.hpp"

#include <gtest/gtest.h>

namespace plait::tcp {
namespace {

using namespace std::chrono_literals;

// A stream of chunks on a made-up clock.
class TunedStream {
 public:
  // How long `chunks` take, as a multiple of what the quicker way alone would.
  double run(int chunks, Duration with_threads, Duration without, Duration pause = {}) {
    Duration busy{};
    by_threads = 0;
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const bool uses_threads = tuner_.uses_threads();
      const Duration time = uses_threads ? with_threads : without;
      const Instant began = now_ + (uses_threads ? pause : Duration());
      tuner_.chunk_ended(uses_threads, 4 << 20, began, now_ = began + time);
      busy += time;
      by_threads += uses_threads;
    }
    return to_seconds(busy) / to_seconds(chunks * std::min(with_threads, without));
  }

  int by_threads = 0;

 private:
  BulkTuner tuner_;
  Instant now_;
};

TEST(BulkTuner, ABusySpareCoreCostsNextToNothing) { EXPECT_LT(TunedStream().run(10'000, 3ms, 1ms), 1.025); }

TEST(BulkTuner, KeepsThreadsThatHelp) { EXPECT_LT(TunedStream().run(10'000, 1ms, 2ms), 1.015); }

TEST(BulkTuner, DropsThreadsThatGainNothing) {
  TunedStream stream;
  stream.run(10'000, 1ms, 1ms);
  EXPECT_LT(stream.by_threads, 120);
}

TEST(BulkTuner, DoesNotTimeThePausesBetweenTransfers) {
  EXPECT_LT(TunedStream().run(10'000, 1ms, 2ms, 1s), 1.015);
}

TEST(BulkTuner, FollowsTheSpareCoresLoad) {
  TunedStream stream;
  stream.run(5'000, 1ms, 2ms);
  stream.run(2'000, 6ms, 2ms);
  EXPECT_LT(stream.by_threads, 200);
  stream.run(2'000, 1ms, 2ms);
  EXPECT_LT(stream.run(5'000, 1ms, 2ms), 1.015);
}

}  // namespace
}  // namespace plait::tcp
