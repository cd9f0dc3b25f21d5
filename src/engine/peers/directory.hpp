#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/peers/domain.hpp"
#include "engine/peers/peer.hpp"
#include "engine/peers/rail_traffic.hpp"

namespace plait {

// Every rank that this one may talk to, and what is known of their hosts. Peers are numbered from 0: the
// ranks of this job first, and then those of each joined domain. A peer that was never talked to costs one
// pointer.
class PeerDirectory {
 public:
  explicit PeerDirectory(Job& job);

  // Above every peer's number.
  int size() const { return int(peers_.size()); }
  Domain& own_domain() const { return *own_domain_; }
  bool has_joined_domains() const { return domains_.size() > 1; }
  // For this rank it is the own domain.
  Domain& domain_of(int peer) const {
    return own_domain_->has(peer) ? *own_domain_ : std::prev(domains_.upper_bound(peer))->second;
  }
  template <class Action>
  void for_each_domain(const Action& action) const {
    for (auto& [first_peer, domain] : domains_) action(domain);
  }
  // Numbers the ranks of the book, which are reached through the transports that are then attached to the
  // result. Until it is opened, the book need only know its size and rank.
  Domain& join(std::shared_ptr<const AddressBook> book);
  // Drops the domain and its peers, whose links must be closed. Their numbers will be used again.
  void remove(const Domain& domain) noexcept;

  // Null for a peer that was never talked to.
  Peer* find(int peer) const { return peers_[peer].get(); }
  // Makes the record if there is none.
  Peer& record_of(int peer);
  // The same, and starts to connect to a peer that is new.
  Peer& reach(int peer);
  // In the order of first use.
  std::span<Peer* const> known() const { return known_; }
  // Those that have left count too.
  std::uint64_t records_made() const { return records_made_; }
  TrafficByDevice traffic() const;
  // Before its domain is removed, and while its transports still exist.
  void keep_traffic_of(const Peer& departing) noexcept;
  // Whether this rank has let go of the peer's domain, so that its loss does no harm.
  bool is_leaving(int peer) const { return domain_of(peer).is_leaving; }
  // In each domain that has the process.
  std::vector<int> peers_named(const ProcessName& name) const;

  // Tells apart the hosts of one domain, this rank's included. Other ranks may number them otherwise.
  int host_of(int peer) const;
  // These are as in AddressBook.
  ProcessName name_of(int peer) const;
  std::string title_of(int peer) const;
  std::string_view host_name(int peer) const;
  int package_of(int peer) const;
  bool is_crowded(int peer) const;

  // Whether some peer that this broken transport was made for can be reached through no other.
  bool depends_on(const Carrier& broken) const;

  // For when not even the peer's record can be made. Its link fails as soon as there is one.
  void give_up_for_want_of_memory(int peer) noexcept;
  bool owes_records() const { return owes_records_; }
  void make_owed_records() noexcept;

  LinkContext links;

 private:
  struct Place {
    const AddressBook& book;
    int rank;
  };
  Place place_of(int peer) const;
  Domain& add_domain(const AddressBook& book, int first_peer);

  mutable std::map<int, Domain> domains_;  // by their first peers
  Domain* own_domain_ = nullptr;
  std::vector<std::unique_ptr<Peer>> peers_;
  std::vector<Peer*> known_;
  std::uint64_t records_made_ = 0;
  std::vector<bool> is_owed_record_;
  bool owes_records_ = false;
  TrafficByDevice traffic_of_departed_;
};

}  // namespace plait
