#include "engine/link/rail_state.hpp"

#include <algorithm>
#include <utility>

namespace plait {

void RailState::look_at_path() {
  const double measured = path.rate.measured();
  const Duration least_latency = path.latency;
  known = {.is_trusted = !path.health.is_suspect(),
           .is_measured = measured > 0,
           .rate = measured > 0 ? measured : path.rate.best_known(),
           .latency = least_latency != Duration() ? least_latency : rail.traits().latency};
}

void RailState::note_chunk_sent(std::size_t size, Instant now) {
  if (chunk_bytes_in_flight == 0) {
    last_delivery = now;
    path_bytes_at_last_delivery = path.bytes_delivered;
  }
  chunk_bytes_in_flight += size;
}

// The path was busy for as long as this chunk was next, so all that it delivered meanwhile shows its rate.
bool RailState::note_delivery(std::size_t size, Instant now) {
  const std::uint64_t bytes = path.bytes_delivered += size;
  const auto since = [&](std::uint64_t bytes_before, Instant start) {
    return Delivery{std::max(float(std::int64_t(bytes - bytes_before)), float(size)),
                    std::max(float(to_seconds(now - start)), 1e-9F)};
  };
  const std::uint64_t own_bytes = std::exchange(path_bytes_at_last_delivery, bytes);
  const Instant own_start = std::exchange(last_delivery, now);
  const std::uint64_t shared_bytes = path.bytes_at_last_chunk.exchange(bytes);
  const Instant shared_start = path.last_chunk_landed.exchange(now);
  const bool had_to_connect = !std::exchange(has_delivered_chunks, true);
  if (path.rate.measured() > 0 && !is_on_retrial) {
    // Another rank's chunk may have accounted for a part of that time.
    if (!had_to_connect)
      path.rate.add(since(std::max(own_bytes, shared_bytes), std::max(own_start, shared_start)));
    trial = {};
    return false;
  }
  trial.add(since(own_bytes, own_start));
  path.rate.note_trial(trial);
  if (!trial.is_over()) return false;
  trial = {};
  is_on_retrial = false;
  return true;
}

void RailState::forget_chunks() {
  unposted_chunk = nullptr;
  chunk_bytes_in_flight = 0;
  trial = {};
  has_delivered_chunks = is_on_retrial = false;
}

}  // namespace plait
