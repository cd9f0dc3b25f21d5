#pragma once

#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "engine/address_book.hpp"
#include "engine/link/rail_state.hpp"
#include "engine/peers/credit.hpp"

namespace plait {

// The ranks of one address book, and the transports that were made for them: this job, or two groups that
// have joined. Each domain has its own block of peer numbers, so a process in two of them is two peers. Only
// this rank has the same number in all.
struct Domain {
  Domain(const AddressBook& of_book, int first, int own)
      : book(of_book), first_peer(first), end_peer(first + book.size()), own_peer(own), credit(book.size()) {}

  bool is_joined() const { return first_peer != 0; }
  bool has(int peer) const { return first_peer <= peer && peer < end_peer; }
  int peer_of(int rank) const { return rank == book.rank() ? own_peer : first_peer + rank; }
  // Unlike a peer's number, this is the same for all members.
  int rank_of(int peer) const { return peer == own_peer ? book.rank() : peer - first_peer; }

  const AddressBook& book;
  const int first_peer;
  const int end_peer;
  const int own_peer;
  std::shared_ptr<const AddressBook> kept_book;  // of a joined domain
  std::vector<Carrier*> carriers;
  bool is_open = !is_joined();  // its book is complete, and its transports are polled
  std::map<int, HostPaths> paths_by_host;
  CreditBudget credit;
  // It takes peers, not ranks. Null if no transport offers it.
  SharedMemory* shared_memory = nullptr;

  int users = 0;
  std::function<void()> on_last_user;  // must not throw
  bool is_leaving = false;             // this rank needs nothing more from the others
};

// Keeps this rank from leaving a domain.
class DomainRef {
 public:
  explicit DomainRef(Domain& domain) : domain_(domain) { ++domain_.users; }
  DomainRef(const DomainRef&) = delete;
  ~DomainRef() {
    if (--domain_.users == 0 && domain_.on_last_user) domain_.on_last_user();
  }

  Domain& operator*() const { return domain_; }

 private:
  Domain& domain_;
};

}  // namespace plait
