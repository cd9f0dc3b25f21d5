#pragma once

#include <vector>

#include "engine/address_book.hpp"
#include "runtime/card.hpp"
#include "runtime/cpu_set.hpp"

namespace plait {

// What an address book of real ranks reads from their cards. Transports ask it from inside their polls, so
// only is_crowded allocates.
class CardIndex : public AddressBook {
 public:
  Card card_of(int rank) const { return Card::read(text_of(rank)); }
  // The ranks of this host, this one included.
  const std::vector<int>& neighbours() const { return ranks_by_host_[hosts_[rank()]]; }
  // All to which a rank of the host is bound.
  CpuSet cpus_of_ranks_on(int host) const;

  int host_of(int rank) const final { return hosts_[rank]; }
  int host_count() const final { return int(ranks_by_host_.size()); }
  std::string_view host_key(int host) const final;
  std::string_view host_name(int rank) const final { return head_of(rank).host_name; }
  int package_of(int rank) const final { return head_of(rank).package; }
  bool is_crowded(int rank) const final;
  bool shares_memory(int rank) const final;
  std::string_view address_of(int rank, std::string_view transport) const final;

 protected:
  ~CardIndex() = default;

  // Until there are other cards.
  void index_own_card();
  void index_cards();
  Card head_of(int rank) const;

 private:
  virtual std::string_view text_of(int rank) const = 0;
  // The first of the rank's transports that runs and has this name, or any name if that is empty.
  Card::TransportEntry find_transport(int rank, std::string_view name) const;

  std::vector<int> hosts_;  // by rank
  std::vector<std::vector<int>> ranks_by_host_;
  mutable std::vector<signed char> crowded_;  // by host; -1 until asked
};

}  // namespace plait
