#include "engine/link/rate_meter.hpp"

#include <algorithm>
#include <utility>

namespace plait {
namespace {

constexpr float memory_seconds = 0.03F;
constexpr float memory_chunks = 64;

}  // namespace

void RateTrial::add(Delivery chunk) {
  if (chunks_so_far_++ == chunks_to_warm_up) sum_ = slowest_ = {};
  if (chunk.seconds * slowest_.bytes >= slowest_.seconds * chunk.bytes) std::swap(chunk, slowest_);
  sum_ = {sum_.bytes + chunk.bytes, sum_.seconds + chunk.seconds};
}

double RateMeter::best_known() const {
  const double rate = measured();
  return rate > 0 ? rate : estimate_.load();
}

void RateMeter::note_trial(const RateTrial& trial) {
  if (trial.is_over()) recent_ = trial.result();
  if (trial.result().seconds > 0) estimate_ = trial.result().bytes_per_second();
}

// No chunk outweighs all before it, so a peer that was away for a moment at most halves the rate.
void RateMeter::add(Delivery chunk, Duration journey) {
  // Chunks of many ranks travel side by side and land in heaps, so the memory must span several journeys.
  const float stretch = std::clamp(3 * float(to_seconds(journey)) / memory_seconds, 1.0F, 16.0F);
  const Delivery recent = recent_;
  const float weight = std::min(recent.seconds / chunk.seconds, 1.0F);
  const float kept = std::min(memory_seconds / (memory_seconds + weight * chunk.seconds / stretch),
                              1 - 1 / (memory_chunks * stretch));
  recent_ = {recent.bytes * kept + weight * chunk.bytes, recent.seconds * kept + weight * chunk.seconds};
}

void RateMeter::forget() {
  recent_ = Delivery();
  estimate_ = 0;
}

}  // namespace plait
