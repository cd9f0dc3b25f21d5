#pragma once

#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/peers/peer.hpp"

namespace plait {

// The ranks of one address book, and the transports that were made for them.
struct Domain {
  explicit Domain(const AddressBook& of_book) : book(of_book), credit(book.size()) {}

  int peer_of(int rank) const;

  const AddressBook& book;
  std::vector<int> first_peers;  // of each of the book's jobs
  std::vector<int> hosts;        // the directory's number for each of the book's; empty if they are the same
  std::vector<Carrier*> carriers;
  CreditBudget credit;
};

// Every rank that this one may talk to, and what is known of their hosts. Peers are numbered from 0: the
// ranks of this job first, and then those of each job that joins. A peer that was never talked to costs one
// pointer.
class PeerDirectory {
 public:
  explicit PeerDirectory(Job& job);

  int size() const { return int(peers_.size()); }
  Domain& own_domain() { return domains_.front(); }
  // Adds the jobs of the book that are new. Their ranks are reached through the transports that are then
  // attached to the result. The book must know its hosts, and outlive the engine.
  Domain& join(const AddressBook& book);

  // Null for a peer that was never talked to.
  Peer* find(int peer) const { return peers_[peer].get(); }
  // Makes the record if there is none.
  Peer& record_of(int peer);
  // The same, and starts to connect to a peer that is new.
  Peer& reach(int peer);
  // In the order of first use.
  std::span<Peer* const> known() const { return known_; }

  // Hosts are numbered from 0, in the order of their lowest peers.
  int host_of(int peer) const;
  // These are as in AddressBook.
  std::string_view host_name(int peer) const;
  int package_of(int peer) const;
  bool is_crowded(int peer) const;
  bool shares_memory(int peer) const;

  // Whether some peer that this broken transport was made for can be reached through no other.
  bool depends_on(const Carrier& broken) const;

  // For when not even the peer's record can be made. Its link fails as soon as there is one.
  void give_up_for_want_of_memory(int peer) noexcept;
  bool owes_records() const { return owes_records_; }
  void make_owed_records() noexcept;

  LinkContext links;

 private:
  // A job's ranks, in the first book that had them.
  struct JobPlace {
    std::uint64_t id;
    int first_peer;
    Domain* domain;
    int first_rank;
  };
  struct Place {
    Domain& domain;
    int rank;
  };

  Place place_of(int peer) const;
  void add_jobs(Domain& domain);
  std::vector<int> number_hosts(const AddressBook& book);

  std::list<Domain> domains_;
  std::vector<JobPlace> jobs_;
  std::map<std::string_view, int> hosts_by_key_;  // filled when the first job joins
  std::map<int, HostPaths> paths_by_host_;
  std::vector<std::unique_ptr<Peer>> peers_;
  std::vector<Peer*> known_;
  std::vector<bool> is_owed_record_;
  bool owes_records_ = false;
};

}  // namespace plait
