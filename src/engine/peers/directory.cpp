#include "engine/peers/directory.hpp"

#include <algorithm>

namespace plait {

int Domain::peer_of(int rank) const {
  std::size_t job = 0;
  for (const auto jobs = book.jobs(); rank >= jobs[job].size; ++job) rank -= jobs[job].size;
  return first_peers[job] + rank;
}

PeerDirectory::PeerDirectory(Job& job) : links(job) { add_jobs(domains_.emplace_back(job.address_book())); }

Domain& PeerDirectory::join(const AddressBook& book) {
  if (hosts_by_key_.empty()) number_hosts(own_domain().book);
  std::list<Domain> joined;
  Domain& domain = joined.emplace_back(book);
  domain.hosts = number_hosts(book);
  add_jobs(domain);
  domains_.splice(domains_.end(), joined);
  return domain;
}

std::vector<int> PeerDirectory::number_hosts(const AddressBook& book) {
  std::map<std::string_view, int> numbers = hosts_by_key_;
  std::vector<int> hosts(book.host_count());
  for (int host = 0; host < book.host_count(); ++host)
    hosts[host] = numbers.try_emplace(book.host_key(host), int(numbers.size())).first->second;
  hosts_by_key_ = std::move(numbers);
  return hosts;
}

// If this throws, no peer has been added.
void PeerDirectory::add_jobs(Domain& domain) {
  std::vector<JobPlace> jobs = jobs_;
  int peers = size();
  int rank = 0;
  for (const AddressBook::JobEntry& job : domain.book.jobs()) {
    auto place = std::ranges::find(jobs, job.id, &JobPlace::id);
    if (place == jobs.end()) {
      place = jobs.insert(place, {job.id, peers, &domain, rank});
      peers += job.size;
    }
    domain.first_peers.push_back(place->first_peer);
    rank += job.size;
  }
  is_owed_record_.resize(peers);
  peers_.resize(peers);
  jobs_ = std::move(jobs);
}

PeerDirectory::Place PeerDirectory::place_of(int peer) const {
  const JobPlace& job = *std::prev(std::ranges::upper_bound(jobs_, peer, {}, &JobPlace::first_peer));
  return {*job.domain, job.first_rank + peer - job.first_peer};
}

Peer& PeerDirectory::record_of(int peer) {
  if (peers_[peer]) return *peers_[peer];
  const auto [domain, rank] = place_of(peer);
  const LinkTarget target{peer, domain.book, rank, domain.carriers, paths_by_host_[host_of(peer)]};
  auto record = std::make_unique<Peer>(links, target, domain.credit);
  known_.push_back(record.get());
  record->has_queue = peer == links.job.rank();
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

int PeerDirectory::host_of(int peer) const {
  const auto [domain, rank] = place_of(peer);
  const int host = domain.book.host_of(rank);
  return domain.hosts.empty() ? host : domain.hosts[host];
}

std::string_view PeerDirectory::host_name(int peer) const {
  const auto [domain, rank] = place_of(peer);
  return domain.book.host_name(rank);
}

int PeerDirectory::package_of(int peer) const {
  const auto [domain, rank] = place_of(peer);
  return domain.book.package_of(rank);
}

bool PeerDirectory::is_crowded(int peer) const {
  const auto [domain, rank] = place_of(peer);
  return domain.book.is_crowded(rank);
}

bool PeerDirectory::shares_memory(int peer) const {
  const auto [domain, rank] = place_of(peer);
  return domain.book.shares_memory(rank);
}

bool PeerDirectory::depends_on(const Carrier& broken) const {
  for (int peer = 0; peer < size(); ++peer) {
    const Place place = place_of(peer);
    const auto leads_there = [&](const Carrier* carrier) {
      return carrier->leads_to(place.domain.book, place.rank);
    };
    const std::vector<Carrier*>& carriers = place.domain.carriers;
    if (peer != links.job.rank() && std::ranges::count(carriers, &broken) != 0 &&
        std::ranges::none_of(carriers, leads_there))
      return true;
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
