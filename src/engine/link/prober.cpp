#include "engine/link/prober.hpp"

#include <algorithm>

#include "engine/link/peer_link.hpp"
#include "engine/link/shares.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

// A trial costs a rail a dozen probes, which a peer must earn with real traffic.
constexpr std::uint64_t traffic_worth_a_trial = 2 << 20;
constexpr std::uint64_t traffic_worth_a_retrial = 64 << 20;
// A handshake gets through a path with a wrong MTU. This is several packets of any size.
constexpr std::size_t probation_size = 32 << 10;

// Never written, so it takes no memory, and every engine can share it.
std::byte zeros[2 * probe_size];

// Retrials take about a hundredth of an unused rail's time.
bool is_due_for_retrial(const RailState& rail, Instant now) {
  return rail.chunk_bytes_in_flight == 0 &&
         rail.link.bytes_sent() - rail.traffic_at_last_chunk >= traffic_worth_a_retrial &&
         now - rail.last_delivery > std::max<Duration>(200ms, 1000 * rail.last_chunk_time);
}

}  // namespace

RailProber::RailProber(PeerLink& link) : link_(link) { probes_.buffer = Buffer::dense(zeros, sizeof zeros); }

void RailProber::measure_if_worthwhile(RailState& rail, std::size_t waiting) {
  if (link_.bytes_sent() + waiting < traffic_worth_a_trial) return;
  if (!rail.rate.is_on_trial() && is_due_for_retrial(rail, link_.now())) rail.rate.begin_trial();
  continue_trial(rail);
}

void RailProber::rail_came_up(const RailState& rail) {
  wants_comparison_ = !has_compared_ && link_.rails_.size() > 1;
  has_suspects_ |= !rail.is_trusted();
}

void RailProber::probe_landed(RailState& rail) {
  if (rail.is_trusted()) return continue_trial(rail);
  rail.standing = RailState::Standing::trusted;
  rail.rate = {};
}

void RailProber::probe_what_is_due() {
  if (has_suspects_) try_suspects();
  if (wants_comparison_) compare_rails_if_busy();
}

void RailProber::try_suspects() {
  has_suspects_ = false;
  for (RailState& rail : link_.rails_) {
    if (!rail.up || rail.standing != RailState::Standing::suspect) continue;
    if (link_.now() < rail.path.held_down_until() || rail.unposted_chunk != nullptr) {
      has_suspects_ = true;
    } else if (rail.carries_chunks()) {
      rail.standing = RailState::Standing::on_probation;
      send_probe(rail, probation_size);
    } else {
      rail.standing = RailState::Standing::trusted;
      link_.choose_frame_rail();
    }
  }
}

// A program that sends only small messages, or only replies, would never show which rail is the fast one for
// them.
void RailProber::compare_rails_if_busy() {
  const RailState* current = link_.frame_rail();
  if (current == nullptr || link_.bytes_sent() + link_.bytes_received() < traffic_worth_a_trial) return;
  has_compared_ = true;
  wants_comparison_ = false;
  const bool has_choice = std::ranges::any_of(link_.rails_, [&](const RailState& rail) {
    return link_.is_chunk_rail(rail) && rail.rail.traits().device != current->rail.traits().device;
  });
  if (!has_choice) return;
  for (RailState& rail : link_.rails_) {
    if (link_.is_chunk_rail(rail)) continue_trial(rail);
  }
  link_.choose_frame_rail();
}

// Two probes are under way, so that the rail does not stand idle for an acknowledgment.
void RailProber::continue_trial(RailState& rail) {
  // The link to another rank of that host may have done the work.
  if (!rail.rate.is_trusted() && rail.path.rate.is_trusted()) rail.rate = rail.path.rate;
  const std::size_t size = std::min(probe_size, rail.rail.traits().max_chunk);
  while (rail.rate.is_on_trial() && rail.unposted_chunk == nullptr && rail.chunk_bytes_in_flight <= size)
    send_probe(rail, size);
}

void RailProber::send_probe(RailState& rail, std::size_t size) {
  size = std::min(size, rail.rail.traits().max_chunk);
  const std::size_t begin = ++probes_sent_ % probe_size;  // the news of its landing names it by the offset
  BulkRange range{.bulk = &probes_, .next = begin, .end = begin + size, .both_dense = true};
  link_.sender_.send_chunk(range, rail, size);
  link_.activate();
}

}  // namespace plait
