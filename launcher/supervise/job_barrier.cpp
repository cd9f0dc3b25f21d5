#include "launcher/supervise/job_barrier.hpp"

#include "base/card_table.hpp"
#include "base/error.hpp"

namespace plait {

void JobBarrier::note(const message::RankEnded& ended) {
  if (!least_advanced_ || ended.barriers < least_advanced_->barriers) least_advanced_ = ended;
}

std::optional<message::RankEnded> JobBarrier::absentee() const {
  return least_advanced_ && least_advanced_->barriers < awaited_ ? least_advanced_ : std::nullopt;
}

std::optional<message::BarrierEnded> JobBarrier::fill(message::BarrierFilled part) {
  gathered_.published.merge(part.published);
  for (RankCard& card : part.cards) gathered_.cards.push_back(std::move(card));
  if (++hosts_filled_ < hosts_) return std::nullopt;

  hosts_filled_ = 0;
  message::BarrierFilled all = std::exchange(gathered_, {});
  message::BarrierEnded end{.published = std::move(all.published)};
  if (all.cards.empty()) return end;
  if (std::exchange(has_had_cards_, true) && std::ssize(all.cards) != size_) {
    fail(
        "only {} of {} ranks have started MPI anew, and the rest have died or run on another MPI; to outlive "
        "a death, begin a session before MPI_Finalize",
        all.cards.size(), size_);
  }
  if (std::ssize(all.cards) != size_) {
    fail(
        "only {} of {} ranks run on Plait's library, and the rest on another MPI; link each program "
        "dynamically, and let its wrapper keep LD_AUDIT",
        all.cards.size(), size_);
  }
  std::vector<std::string> cards(size_);
  for (RankCard& card : all.cards) cards[card.rank] = std::move(card.bytes);
  end.card_table = CardTable::pack(Secret::random(), cards);
  return end;
}

std::string describe_absence(const message::RankEnded& absentee, std::string_view name) {
  if (absentee.barriers == 0) {
    return fmt::format(
        "{} exited without calling MPI_Init or MPI_Session_init, where other ranks wait for it", name);
  }
  return fmt::format(
      "{} has exited, where other ranks wait for it: either all ranks call MPI_Finalize or none, "
      "and after that all must begin a session before any two can talk",
      name);
}

}  // namespace plait
