#include "engine/link/shares.hpp"

#include <algorithm>
#include <cmath>

namespace plait {
namespace {

constexpr std::size_t largest_chunk = 4 << 20;
constexpr std::size_t smallest_chunk = 16 << 10;
// A chunk holds its rail about this long, so that a change of speed shows soon.
constexpr double chunk_seconds = 0.002;
constexpr std::size_t smallest_chunk_limit = 128 << 10;
// A further chunk costs a system call and an acknowledgment, so it must save more than that.
constexpr double least_saving_seconds = 50e-6;

double rate_of(const RailState& rail) { return rail.known.rate; }

// Rails of unknown rate go by their latency.
const RailState& leader_of(std::span<RailState* const> rails, const RailState* favourite) {
  if (std::ranges::count(rails, favourite) != 0 && rate_of(*favourite) > 0) return *favourite;
  return **std::max_element(rails.begin(), rails.end(), [](const RailState* left, const RailState* right) {
    if (rate_of(*left) != rate_of(*right)) return rate_of(*left) < rate_of(*right);
    return left->known.latency > right->known.latency;
  });
}

// A far slower rail adds little when it is early and costs much when it is late, so it is asked for less.
double planned_rate_of(const RailState& rail, const RailState& leader) {
  constexpr double far_slower = 5;
  return rate_of(rail) * std::min(std::sqrt(far_slower * rate_of(rail) / rate_of(leader)), 1.0);
}

// The oldest chunk in flight has partly arrived.
double backlog_of(const RailState& rail, Instant now) {
  const double arrived = rate_of(rail) * std::min(to_seconds(now - rail.last_delivery), chunk_seconds);
  return std::max(double(rail.chunk_bytes_in_flight) - arrived, 0.0);
}

// Divides `remaining` among the leader and those others whose share is at least `worthwhile`.
double share_of(const RailState& rail, std::span<RailState* const> rails, const RailState& leader,
                std::size_t remaining, double worthwhile, Instant now) {
  const auto share_by = [&](double finish, const RailState& each) {
    return finish * planned_rate_of(each, leader) - backlog_of(each, now);
  };
  const auto finish_with = [&](auto takes_part) {
    auto bytes = double(remaining);
    double rate = 0;
    for (const RailState* each : rails) {
      if (each != &leader && !takes_part(*each)) continue;
      bytes += backlog_of(*each, now);
      rate += planned_rate_of(*each, leader);
    }
    return bytes / rate;
  };
  const double with_all = finish_with([](const RailState& each) { return rate_of(each) != 0; });
  const auto takes_part = [&](const RailState& each) { return share_by(with_all, each) >= worthwhile; };
  return &rail == &leader || takes_part(rail) ? share_by(finish_with(takes_part), rail) : 0;
}

}  // namespace

std::size_t next_chunk_size(std::span<RailState* const> rails, const RailState& rail,
                            const RailState* favourite, std::size_t remaining, Instant now) {
  std::size_t most = std::min({remaining, rail.rail.traits().max_chunk, largest_chunk});
  if (rails.size() == 1) return most;

  // Until a rail is measured, it takes a little at a time, which leaves the rest to be shared once it is.
  if (!rail.known.is_measured) {
    if (rail.chunk_bytes_in_flight > probe_size) return 0;
    most = std::min(most, probe_size);
  }
  const RailState& leader = leader_of(rails, favourite);
  if (rate_of(rail) == 0) return &rail == &leader ? most : 0;

  const double worthwhile = std::max<double>(smallest_chunk, rate_of(leader) * least_saving_seconds);
  const double share = share_of(rail, rails, leader, remaining, worthwhile, now);
  if (&rail != &leader ? share < worthwhile : share <= 0 && rail.chunk_bytes_in_flight != 0) return 0;

  const double limit = std::max<double>(rate_of(rail) * chunk_seconds, smallest_chunk_limit);
  const auto size = std::size_t(std::clamp<double>(share, smallest_chunk, limit));
  return remaining < size + smallest_chunk ? most : std::min(most, size);
}

}  // namespace plait
