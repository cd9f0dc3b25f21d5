#pragma once

#include <map>

#include "collectives/joining.hpp"
#include "runtime/card_index.hpp"

namespace plait::joining {

// The address book of two groups that have joined.
class JointBook final : public CardIndex {
 public:
  explicit JointBook(coll::DomainPlan plan) : plan_(std::move(plan)) {
    for (int rank = 0; rank < size(); ++rank) ranks_[plan_.members[rank]] = rank;
  }

  void read(std::vector<std::string> cards) {
    if (std::ssize(cards) != size())
      fail(ErrorClass::intern, "{} cards have come for {} ranks", cards.size(), size());
    cards_ = std::move(cards);
    index_cards();
  }

  int rank() const override { return plan_.rank; }
  int size() const override { return int(plan_.members.size()); }
  const Secret& secret() const override { return plan_.secret; }
  ProcessName name_of(int rank) const override { return plan_.members[rank]; }
  std::optional<int> rank_named(const ProcessName& name) const override {
    const auto found = ranks_.find(name);
    return found != ranks_.end() ? std::optional(found->second) : std::nullopt;
  }
  // Each rank has settled how it sleeps by its own job alone.
  bool sleepers_fence_for_all() const override { return false; }

 private:
  std::string_view text_of(int rank) const override {
    return cards_.empty() ? std::string_view() : cards_[rank];
  }

  coll::DomainPlan plan_;
  std::map<ProcessName, int> ranks_;
  std::vector<std::string> cards_;
};

}  // namespace plait::joining
