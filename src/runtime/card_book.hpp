#pragma once

#include <vector>

#include "engine/address_book.hpp"
#include "runtime/bootstrap.hpp"
#include "runtime/card.hpp"
#include "runtime/cpu_set.hpp"

namespace plait {

// The address book of a real job: the cards that its ranks exchange through their launcher. Transports ask
// it from inside their polls, so only is_crowded allocates.
class CardBook final : public AddressBook {
 public:
  // A job that its launcher has not named takes a name from its secret.
  CardBook(Bootstrap& bootstrap, std::optional<JobName> name) : bootstrap_(bootstrap), name_(name) {}

  // From the first of these steps to the last, the book knows this rank alone.
  void write(const Card& own);
  void publish() const { bootstrap_.publish(own_card_); }
  void read_all();
  bool is_complete() const { return is_complete_; }

  Card card_of(int rank) const { return Card::read(text_of(rank)); }
  // The ranks of this host, this one included.
  const std::vector<int>& neighbours() const { return ranks_by_host_[hosts_[rank()]]; }
  // All to which a rank of the host is bound.
  CpuSet cpus_of_ranks_on(int host) const;

  int rank() const override { return bootstrap_.rank(); }
  int size() const override { return bootstrap_.size(); }
  int host_of(int rank) const override { return hosts_[rank]; }
  int host_count() const override { return int(ranks_by_host_.size()); }
  std::string_view host_key(int host) const override;
  std::string_view host_name(int rank) const override { return head_of(rank).host_name; }
  int package_of(int rank) const override { return head_of(rank).package; }
  bool is_crowded(int rank) const override;
  bool shares_memory(int rank) const override;
  std::string_view address_of(int rank, std::string_view transport) const override;
  const Secret& secret() const override { return bootstrap_.secret(); }
  ProcessName name_of(int rank) const override { return {name_.value_or(JobName{}), rank}; }
  std::optional<int> rank_named(const ProcessName& name) const override {
    return name.job == name_of(0).job ? std::optional(int(name.rank)) : std::nullopt;
  }
  bool sleepers_fence_for_all() const override { return sleepers_fence_for_all_; }

 private:
  std::string_view text_of(int rank) const { return is_complete_ ? bootstrap_.card_of(rank) : own_card_; }
  Card head_of(int rank) const;
  // The first of the rank's transports that runs and has this name, or any name if that is empty.
  Card::TransportEntry find_transport(int rank, std::string_view name) const;

  Bootstrap& bootstrap_;
  std::optional<JobName> name_;
  std::string own_card_;
  bool is_complete_ = false;
  std::vector<int> hosts_;  // by rank
  std::vector<std::vector<int>> ranks_by_host_;
  mutable std::vector<signed char> crowded_;  // by host; -1 until asked
  bool sleepers_fence_for_all_ = false;
};

}  // namespace plait
