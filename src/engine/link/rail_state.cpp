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

// The path was busy for as long as this chunk was under way, so all that it delivered meanwhile shows its
// rate.
bool RailState::note_delivery(const OutgoingChunk& chunk, std::uint64_t peers_time, Instant now) {
  const std::uint64_t bytes = path.bytes_delivered += chunk.size();
  const auto since = [&](std::uint64_t bytes_before, Duration time) {
    return Delivery{std::max(float(std::int64_t(bytes - bytes_before)), float(chunk.size())),
                    std::max(float(to_seconds(time)), 1e-9F)};
  };
  const std::uint64_t own_bytes = std::exchange(path_bytes_at_last_delivery, bytes);
  const Duration own_time = now - std::exchange(last_delivery, now);
  // The host's earlier chunks have accounted for the bytes and the time up to these.
  const std::uint64_t counted_bytes = path.bytes_at_last_chunk.exchange(bytes);
  const Instant counted_time = path.last_chunk_landed;
  const Instant landed = path.time_of_landing(chunk.sent_at, peers_time, now);
  path.last_chunk_landed = std::max(landed, counted_time);

  const bool had_to_connect = !std::exchange(has_delivered_chunks, true);
  if (path.rate.measured() > 0 && !is_on_retrial) {
    const Delivery news =
        since(std::max(own_bytes, counted_bytes), landed - std::max(chunk.sent_at, counted_time));
    if (!had_to_connect) path.rate.add(news, landed - chunk.sent_at);
    trial = {};
    return false;
  }
  trial.add(since(own_bytes, own_time));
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
