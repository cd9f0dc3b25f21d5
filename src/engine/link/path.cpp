#include "engine/link/path.hpp"

#include <algorithm>

namespace plait {
namespace {

using namespace std::chrono_literals;

// A path that has been in use for this long has its earlier failures forgiven.
constexpr Duration time_to_prove_itself = 1min;
// One cut cable fails the rails between all ranks of two hosts, within this time.
constexpr Duration time_to_notice_a_cut = 5s;

Duration hold_down_after(int failures_in_a_row) {
  if (failures_in_a_row < 2) return {};
  return std::min<Duration>(1s * (1 << std::min(failures_in_a_row - 1, 10)), 10min);
}

}  // namespace

bool PathHealth::note_failure(Instant up_since, Instant now) {
  Instant last = last_failure_;
  if (up_since < last && (is_suspect() || now - last < time_to_notice_a_cut)) return false;
  if (!last_failure_.compare_exchange_strong(last, now)) return false;
  if (now - std::max(up_since, held_down_until()) > time_to_prove_itself) failures_in_a_row_ = 0;
  held_down_until_ = now + hold_down_after(++failures_in_a_row_);
  ++failures_;
  return true;
}

void PathHealth::note_recovery(std::uint32_t failures) {
  if (failures == failures_) failures_recovered_from_ = failures;
}

// A rail from before the failure may be dead too, and then its probe would tell nothing new. So it goes last.
bool PathHealth::is_due_for_probe(Instant up_since, Instant now) const {
  return now >= held_down_until() + (up_since < last_failure_.load() ? time_to_notice_a_cut : 0s);
}

// The quickest news so far shows how the two clocks differ. That is slowly forgotten, since they drift apart.
Instant Path::time_of_landing(Instant sent_at, std::uint64_t peers_time, Instant now) {
  constexpr int time_per_drift = 2000;
  const std::uint64_t lag = stamp_of(now) - peers_time;
  const std::uint64_t drift = std::max(now - last_chunk_landed.load(), Duration()).count() / time_per_drift;
  const Duration wait(std::int64_t(lag - (least_lag + drift)));
  const bool is_plausible = wait > 0s && wait < now - sent_at;
  least_lag = is_plausible ? lag - std::uint64_t(wait.count()) : lag;
  return is_plausible ? now - wait : now;
}

void Path::note_latency(Duration reported) {
  if (const Duration least = latency; least == 0s || reported < least) latency = reported;
}

}  // namespace plait
