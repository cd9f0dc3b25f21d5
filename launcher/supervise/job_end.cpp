#include "launcher/supervise/job_end.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace plait {
namespace {

constexpr std::size_t most_late_output = 16 << 20;

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t most_named = 8;
  std::ranges::sort(names);
  if (names.size() <= most_named) return join(names, ", ");
  return fmt::format("{} and {} more", join(std::span(names).first(most_named), ", "),
                     names.size() - most_named);
}

}  // namespace

void JobEnd::await_leftovers(Duration limit) {
  constexpr auto tick = std::chrono::milliseconds(50);
  if (std::exchange(has_begun_, true)) return;
  ticking_ = loop_.every(tick, [this, limit, tick] {
    if (console_.is_behind() && late_output_ < most_late_output) return;
    waited_ += tick;
    if (waited_ >= limit) stop_waiting();
  });
}

void JobEnd::stop_waiting() {
  stop_leftovers_();
  ticking_.reset();
}

void JobEnd::left_behind(const std::string& host, const message::LeftBehind& leftovers) {
  leftovers_[first_few(leftovers.names)].push_back(host);
}

void JobEnd::note_leftovers() const {
  for (const auto& [names, hosts] : leftovers_) {
    console_.note(
        fmt::format("ended {} on {}, which the ranks had left running for {:g} s; wait for it in the rank, "
                    "or raise PLAIT_CHILD_TIMEOUT",
                    names, first_few(hosts), to_seconds(waited_)));
  }
}

}  // namespace plait
