#include "rma/awaited.hpp"

namespace plait::rma {

Awaited awaited_lock(const WindowState& window, LockType type, int target, std::optional<int> holder) {
  return {.kind = Awaited::Kind::in_words,
          .peer = holder.value_or(target),
          .words = fmt::format("{} lock on rank {} of {}{}",
                               type == LockType::shared ? "a shared" : "the exclusive", target, window.name(),
                               holder ? fmt::format(", where rank {} holds a lock", *holder) : "")};
}

Awaited awaited_rank(const WindowState& window, int rank, std::string_view deed) {
  const int peer = window.job_rank(rank);
  return {.kind = Awaited::Kind::in_words,
          .peer = peer,
          .words = fmt::format("rank {} {} {}", peer, deed, window.name())};
}

}  // namespace plait::rma
