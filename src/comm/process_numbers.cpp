#include "comm/process_numbers.hpp"

#include <algorithm>

namespace plait {
namespace {

// Only this rank's number is the same in every domain, so of two members one tells which it is.
int telling_member(const Group& group) {
  return group.size() == 0 ? 0 : std::max(group.job_rank(0), group.job_rank(group.size() - 1));
}

}  // namespace

Domain& domain_of(const PeerDirectory& peers, const Group& group) {
  return peers.domain_of(telling_member(group));
}

bool ProcessNumbers::is_in_joined_domain(const Group& group) const {
  const int member = telling_member(group);
  return !peers_.own_domain().has(member) && member < first_foreign;
}

ProcessName ProcessNumbers::name_of(int process) const {
  return process < first_foreign ? peers_.name_of(process) : names_[process - first_foreign];
}

Group ProcessNumbers::of_peers(const Group& group) {
  if (!is_in_joined_domain(group)) return group;
  std::vector<int> members = group.job_ranks();
  for (int& member : members) {
    const ProcessName name = peers_.name_of(member);
    if (const std::optional<int> rank = peers_.own_domain().book.rank_named(name)) {
      member = *rank;
    } else if (const auto known = numbers_.find(name); known != numbers_.end()) {
      member = known->second;
    } else {
      member = first_foreign + int(names_.size());
      names_.push_back(name);
      numbers_.emplace(name, member);
    }
  }
  return Group(std::move(members));
}

Group ProcessNumbers::as_peers(const Group& processes, const Domain& domain) const {
  if (!domain.is_joined()) return processes;
  std::vector<int> members = processes.job_ranks();
  for (int& member : members) {
    if (const std::optional<int> rank = domain.book.rank_named(name_of(member)))
      member = domain.peer_of(*rank);
  }
  return Group(std::move(members));
}

const Domain* ProcessNumbers::common_domain(const Group& processes) const {
  const std::vector<int> members = processes.job_ranks();
  if (std::ranges::all_of(members, [](int member) { return member < first_foreign; }))
    return &peers_.own_domain();
  const Domain* chosen = nullptr;
  peers_.for_each_domain([&](const Domain& domain) {
    const auto is_there = [&](int member) { return domain.book.rank_named(name_of(member)).has_value(); };
    if (domain.users == 0 || !std::ranges::all_of(members, is_there)) return;
    // Any order will do that all members share.
    if (chosen == nullptr ||
        std::ranges::lexicographical_compare(domain.book.secret().bytes(), chosen->book.secret().bytes()))
      chosen = &domain;
  });
  return chosen;
}

bool ProcessNumbers::are_of_own_job(const Group& group) const {
  if (!is_in_joined_domain(group)) return true;
  return std::ranges::all_of(group.job_ranks(), [this](int peer) {
    return peers_.own_domain().book.rank_named(peers_.name_of(peer)).has_value();
  });
}

}  // namespace plait
