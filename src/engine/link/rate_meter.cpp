#include "engine/link/rate_meter.hpp"

#include <algorithm>
#include <utility>

namespace plait {
namespace {

constexpr double memory_seconds = 0.03;
constexpr double memory_chunks = 64;

}  // namespace

double RateMeter::bytes_per_second() const {
  const Delivery& known = is_trusted() ? recent_ : trial_;
  return known.seconds > 0 ? known.bytes / known.seconds : 0;
}

void RateMeter::add(std::size_t bytes, Duration time) {
  const Delivery chunk{double(bytes), std::max(to_seconds(time), 1e-9)};
  if (is_on_trial()) return add_to_trial(chunk);
  add_to_recent(chunk);
}

void RateMeter::begin_trial() {
  trial_ = slowest_of_trial_ = {};
  trial_chunks_ = 0;
}

void RateMeter::add_to_trial(Delivery chunk) {
  if (trial_chunks_++ == chunks_to_warm_up) trial_ = slowest_of_trial_ = {};
  if (chunk.seconds * slowest_of_trial_.bytes >= slowest_of_trial_.seconds * chunk.bytes) {
    std::swap(chunk, slowest_of_trial_);
  }
  trial_ = {trial_.bytes + chunk.bytes, trial_.seconds + chunk.seconds};
  if (!is_on_trial()) recent_ = trial_;
}

// No chunk outweighs all before it, so a peer that was away for a moment at most halves the rate.
void RateMeter::add_to_recent(Delivery chunk) {
  const double weight = std::min(recent_.seconds / chunk.seconds, 1.0);
  const double kept =
      std::min(memory_seconds / (memory_seconds + weight * chunk.seconds), 1 - 1 / memory_chunks);
  recent_ = {recent_.bytes * kept + weight * chunk.bytes, recent_.seconds * kept + weight * chunk.seconds};
}

}  // namespace plait
