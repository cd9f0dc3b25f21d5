#pragma once

#include <algorithm>
#include <optional>

#include "base/secret.hpp"
#include "launcher/control/messages.hpp"

namespace plait {

// Joins the hosts' parts of a PMI barrier, and makes the table of cards with the job's secret.
class JobBarrier {
 public:
  JobBarrier(int size, std::size_t hosts) : size_(size), hosts_(hosts) {}

  void note(const message::BarrierAwaited& awaited) { awaited_ = std::max(awaited_, awaited.number); }
  void note(const message::RankEnded& ended);
  // A rank that has ended short of a barrier in which others wait.
  std::optional<message::RankEnded> absentee() const;

  // Gives the answer for all hosts once the last has filled its part. Throws if only some ranks bring a card.
  std::optional<message::BarrierEnded> fill(message::BarrierFilled part);

 private:
  int size_;
  std::size_t hosts_;
  std::size_t hosts_filled_ = 0;
  bool has_had_cards_ = false;
  int awaited_ = 0;
  std::optional<message::RankEnded> least_advanced_;  // of the ranks that have ended
  message::BarrierFilled gathered_;
};

std::string describe_absence(const message::RankEnded& absentee, std::string_view name);

}  // namespace plait
