#include "engine/link/path.hpp"

namespace plait {
namespace {

// A path that has been in use for this long has its earlier failures forgiven.
constexpr Duration time_to_prove_itself = std::chrono::minutes(1);

}  // namespace

void Path::note_failure(Instant up_since, Instant now) {
  // One cut cable fails the rails to every rank of the host.
  if (failures_in_a_row_ != 0 && up_since < last_failure_) return;
  if (now - std::max(up_since, held_down_until_) > time_to_prove_itself) {
    failures_in_a_row_ = 0;
    hold_down_.reset();
  }
  last_failure_ = now;
  rate = {};
  if (++failures_in_a_row_ > 1) held_down_until_ = now + hold_down_.next();
}

}  // namespace plait
