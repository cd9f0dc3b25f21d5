#pragma once

#include <vector>

#include "runtime/bootstrap.hpp"
#include "runtime/card_index.hpp"

namespace plait {

// The address book of a real job: the cards that its ranks exchange through their launcher.
class CardBook final : public CardIndex {
 public:
  // A job that its launcher has not named takes a name from its secret.
  CardBook(Bootstrap& bootstrap, std::optional<JobName> name) : bootstrap_(bootstrap), name_(name) {}

  // From the first of these steps to the last, the book knows this rank alone.
  void write(const Card& own);
  void publish() const { bootstrap_.publish(own_card_); }
  void read_all();
  bool is_complete() const { return is_complete_; }

  int rank() const override { return bootstrap_.rank(); }
  int size() const override { return bootstrap_.size(); }
  const Secret& secret() const override { return bootstrap_.secret(); }
  ProcessName name_of(int rank) const override { return {name_.value_or(JobName{}), rank}; }
  std::optional<int> rank_named(const ProcessName& name) const override {
    return name.job == name_of(0).job ? std::optional(int(name.rank)) : std::nullopt;
  }
  bool sleepers_fence_for_all() const override { return sleepers_fence_for_all_; }

 private:
  std::string_view text_of(int rank) const override {
    return is_complete_ ? bootstrap_.card_of(rank) : own_card_;
  }

  Bootstrap& bootstrap_;
  std::optional<JobName> name_;
  std::string own_card_;
  bool is_complete_ = false;
  bool sleepers_fence_for_all_ = false;
};

}  // namespace plait
