#include "engine/link/balancer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/link/peer_link.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

// With less than this unacknowledged, a link waits for latency and not for the wire.
constexpr std::size_t least_busy_backlog = 512;
constexpr int light_frames_until_idle = 256;
constexpr std::size_t review_interval = 8 << 10;
// A link lapses if it is silent while another sends this much twice. No message counts for more than a part.
constexpr std::size_t bytes_per_round = 1 << 20;
constexpr std::size_t most_bytes_counted = bytes_per_round / 32;
constexpr std::int64_t traffic_per_resent_byte = 16;

// Of the fastest rail's rate. A slower one would add little, and hold up every message that took it.
constexpr double least_useful_speed = 0.125;
// The same. Measurements of equal rails differ by this much.
constexpr double least_equal_speed = 0.75;
constexpr double least_gain = 1.05;

// From 0 up to 1, and the same in every run.
double draw_lot(const LinkTarget& link, std::size_t occasion) {
  const std::array seed{std::size_t(link.book.rank()), std::size_t(link.rank), occasion};
  const std::size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(&seed), sizeof seed});
  return double(hash % 1024) / 1024;
}

}  // namespace

void RailBalancer::note_frame(std::size_t size) {
  if (link_.channel_.logged_bytes() >= least_busy_backlog) return note_load(size, size);
  if (counted_on_ == nullptr || ++light_frames_in_a_row_ < light_frames_until_idle) return;
  leave();
  link_.choose_frame_rail();
}

void RailBalancer::note_load(std::size_t size, std::size_t unsent) {
  light_frames_in_a_row_ = 0;
  resend_allowance_ += std::int64_t(size) / traffic_per_resent_byte;
  size = std::min(size, most_bytes_counted);
  message_size_ += (double(size) - message_size_) / 8;
  unreviewed_bytes_ += size;
  if (unreviewed_bytes_ >= review_interval) review(unsent);
}

void RailBalancer::review(std::size_t unsent) {
  bytes_in_round_ += std::exchange(unreviewed_bytes_, 0);
  RailState* present = link_.frame_rail();
  if (present == nullptr || !present->rail.traits().can_fail) return;
  if (bytes_in_round_ >= bytes_per_round) link_.context_.host.end_round_if_old(link_.now());
  link_.look_at_paths();

  const bool has_company = !is_alone();
  const Choice choice = has_company ? choose() : Choice{link_.quickest_rail_};
  const auto resent = std::int64_t(link_.channel_.logged_bytes() - unsent);
  if (choice.rail != present && !choice.is_forced && resent > std::max(resend_allowance_, {}))
    return count_on(*present);
  count_on(*choice.rail);
  is_placed_ = has_company;
  if (choice.rail == present) return;
  resend_allowance_ -= resent;
  link_.choose_frame_rail();
}

RailBalancer::Choice RailBalancer::choose() const {
  std::vector<RailState*>& rails = link_.context_.balanced_rails;
  rails.clear();
  double fastest = 0;
  for (RailState& rail : link_.rails_) {
    if (!link_.can_stand_in(rail) || !is_near(rail)) continue;
    rails.push_back(&rail);
    if (rail.known.is_measured) fastest = std::max(fastest, rail.known.rate);
  }
  const auto speed_of = [&](const RailState* rail) {
    return rail->known.is_measured && rail->known.rate < least_equal_speed * fastest
               ? rail->known.rate / fastest
               : 1;
  };
  std::erase_if(rails, [&](const RailState* rail) { return speed_of(rail) < least_useful_speed; });
  RailState* present = link_.frame_rail();
  if (rails.empty()) return {present};
  const auto time_on = [&](const RailState* rail) { return (others_on(*rail) + 1) / speed_of(rail); };
  RailState* best = *std::ranges::min_element(rails, {}, time_on);
  const bool is_forced = std::ranges::count(rails, present) == 0;

  // A newcomer tries the rail that its peer tries too. So replies share the connection, and hosts that send
  // in the same order do not all meet on one device of the receiver.
  if (!is_placed_) {
    std::ranges::sort(rails, {},
                      [](const RailState* rail) { return std::string_view(rail->rail.traits().name); });
    RailState* home = rails[std::size_t(link_.target_.book.rank() + link_.target_.rank) % rails.size()];
    if (time_on(home) <= time_on(best) + 1 / speed_of(best)) return {home, is_forced};
  }
  if (is_forced) return {best, true};
  // Were it always the first link to look that moves, all hosts would move the one to the same receiver.
  const double excess = 1 - least_gain * time_on(best) / time_on(present);
  return {draw_lot(link_.target_, bytes_in_round_) < 2 * excess ? best : present};
}

// A rail may be farther by the time for which one message holds the quickest.
bool RailBalancer::is_near(const RailState& rail) const {
  const RailState::Knowledge& quickest = link_.quickest_rail_->known;
  const Duration message_time = quickest.is_measured ? from_seconds(message_size_ / quickest.rate) : 0s;
  return rail.known.latency <= quickest.latency * 3 / 2 + 20us + message_time;
}

bool RailBalancer::is_alone() const {
  return std::ranges::all_of(link_.rails_, [&](const RailState& rail) { return others_on(rail) == 0; });
}

int RailBalancer::others_on(const RailState& rail) const {
  const std::uint32_t round = link_.context_.host.round();
  const bool is_among_them = is_counted_in(round) && &counted_on_->load == &rail.load;
  return std::max(rail.load.links_in(round) - int{is_among_them}, 0);
}

void RailBalancer::count_on(RailState& rail) {
  const std::uint32_t now = link_.context_.host.round();
  for (const std::uint32_t round : {now, now + 1}) {
    if (is_counted_in(round) && counted_on_ == &rail) continue;
    if (is_counted_in(round)) counted_on_->load.add(round, -1);
    rail.load.add(round, 1);
  }
  counted_on_ = &rail;
  if (std::exchange(round_, now) != now) bytes_in_round_ = 0;
}

void RailBalancer::leave() {
  if (counted_on_ == nullptr) return;
  for (const std::uint32_t round : {round_, round_ + 1}) counted_on_->load.add(round, -1);
  counted_on_ = nullptr;
  is_placed_ = false;
}

}  // namespace plait
