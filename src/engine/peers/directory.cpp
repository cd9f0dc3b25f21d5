#include "engine/peers/directory.hpp"

#include <algorithm>

namespace plait {

PeerDirectory::PeerDirectory(Job& job) : links(job) { own_domain_ = &add_domain(job.address_book(), 0); }

Domain& PeerDirectory::join(std::shared_ptr<const AddressBook> book) {
  int first_free = 0;
  for (const auto& [first_peer, domain] : domains_) {
    if (first_peer - first_free >= book->size()) break;
    first_free = domain.end_peer;
  }
  Domain& domain = add_domain(*book, first_free);
  domain.kept_book = std::move(book);
  return domain;
}

Domain& PeerDirectory::add_domain(const AddressBook& book, int first_peer) {
  const int peers = std::max(size(), first_peer + book.size());
  is_owed_record_.resize(peers);
  peers_.resize(peers);
  return domains_.try_emplace(first_peer, book, first_peer, links.job.rank()).first->second;
}

void PeerDirectory::remove(const Domain& domain) noexcept {
  std::erase_if(known_, [&](const Peer* peer) { return domain.has(peer->id()); });
  for (int peer = domain.first_peer; peer < domain.end_peer; ++peer) {
    peers_[peer].reset();
    is_owed_record_[peer] = false;
  }
  domains_.erase(int{domain.first_peer});
}

void PeerDirectory::keep_traffic_of(const Peer& departing) noexcept {
  unless_out_of_memory([&] { add_traffic(departing, traffic_of_departed_); });
}

TrafficByDevice PeerDirectory::traffic() const {
  TrafficByDevice traffic = traffic_of_departed_;
  for (auto& [device, departed] : traffic) departed.rails_up = 0;
  for (const Peer* peer : known_) add_traffic(*peer, traffic);
  return traffic;
}

PeerDirectory::Place PeerDirectory::place_of(int peer) const {
  const Domain& domain = domain_of(peer);
  return {domain.book, peer - domain.first_peer};
}

Peer& PeerDirectory::record_of(int peer) {
  if (peers_[peer]) return *peers_[peer];
  Domain& domain = domain_of(peer);
  const int rank = domain.rank_of(peer);
  HostPaths& paths = domain.paths_by_host[domain.book.host_of(rank)];
  const LinkTarget target{peer, domain.book, rank, domain.carriers, paths, domain.is_leaving};
  auto record = std::make_unique<Peer>(links, target, domain.credit);
  known_.push_back(record.get());
  ++records_made_;
  record->has_queue = peer == links.job.rank() || links.screens_sends;
  if (is_owed_record_[peer]) record->give_up(Fault::out_of_memory());
  peers_[peer] = std::move(record);
  return *peers_[peer];
}

Peer& PeerDirectory::reach(int peer) {
  if (peers_[peer] || peer == links.job.rank()) return record_of(peer);
  Peer& fresh = record_of(peer);
  fresh.attempt([&] { fresh.connect(); });
  return fresh;
}

std::vector<int> PeerDirectory::peers_named(const ProcessName& name) const {
  std::vector<int> peers;
  for (const auto& [first_peer, domain] : domains_) {
    if (const std::optional<int> rank = domain.book.rank_named(name)) peers.push_back(domain.peer_of(*rank));
  }
  return peers;
}

// This rank's host swaps numbers with the one that has its number in the own domain.
int PeerDirectory::host_of(int peer) const {
  const auto [book, rank] = place_of(peer);
  const int host = book.host_of(rank);
  if (own_domain_->has(peer)) return host;
  const int own_here = book.host_of(book.rank());
  const int own_at_home = own_domain_->book.host_of(links.job.rank());
  return host == own_here ? own_at_home : host == own_at_home ? own_here : host;
}

ProcessName PeerDirectory::name_of(int peer) const {
  const auto [book, rank] = place_of(peer);
  return book.name_of(rank);
}

std::string PeerDirectory::title_of(int peer) const {
  const auto [book, rank] = place_of(peer);
  return book.title_of(rank);
}

std::string_view PeerDirectory::host_name(int peer) const {
  const auto [book, rank] = place_of(peer);
  return book.host_name(rank);
}

int PeerDirectory::package_of(int peer) const {
  const auto [book, rank] = place_of(peer);
  return book.package_of(rank);
}

bool PeerDirectory::is_crowded(int peer) const {
  const auto [book, rank] = place_of(peer);
  return book.is_crowded(rank);
}

bool PeerDirectory::depends_on(const Carrier& broken) const {
  for (const auto& entry : domains_) {
    const Domain& domain = entry.second;
    if (domain.is_leaving || std::ranges::count(domain.carriers, &broken) == 0) continue;
    for (int rank = 0; rank < domain.book.size(); ++rank) {
      const auto leads_there = [&](const Carrier* carrier) { return carrier->leads_to(domain.book, rank); };
      if (rank != domain.book.rank() && std::ranges::none_of(domain.carriers, leads_there)) return true;
    }
  }
  return false;
}

void PeerDirectory::give_up_for_want_of_memory(int peer) noexcept {
  if (peers_[peer]) return peers_[peer]->give_up(Fault::out_of_memory());
  is_owed_record_[peer] = true;
  owes_records_ = true;
}

void PeerDirectory::make_owed_records() noexcept {
  unless_out_of_memory([&] {
    for (int peer = 0; peer < size(); ++peer) {
      if (is_owed_record_[peer]) record_of(peer);
    }
    owes_records_ = false;
  });
}

}  // namespace plait
