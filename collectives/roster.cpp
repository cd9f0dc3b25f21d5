#include "collectives/roster.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace plait::coll {
namespace {

// Gives each distinct key the next number.
class Numbering {
 public:
  int number_of(int key) {
    if (numbers_.empty() || key != latest_key_) latest_ = numbers_.try_emplace(key, size()).first->second;
    latest_key_ = key;
    return latest_;
  }
  int size() const { return static_cast<int>(numbers_.size()); }

 private:
  std::unordered_map<int, int> numbers_;
  int latest_key_ = 0;
  int latest_ = 0;
};

}  // namespace

Roster::Roster(const PeerDirectory& peers, Group members, int own_rank)
    : group(std::move(members)), rank(own_rank) {
  // Of this rank too, all must read the same book.
  const Domain& domain = domain_of(peers, group);
  const AddressBook& book = domain.book;
  Numbering hosts;
  for (int each = 0; each < group.size(); ++each) {
    const int known = hosts.size();
    const int host = hosts.number_of(peers.host_of(group.job_rank(each)));
    if (host == known) criteria.crowded |= book.is_crowded(domain.rank_of(group.job_rank(each)));
    if (host < known - 1) criteria.hosts_in_order = false;
  }
  criteria.ranks = group.size();
  criteria.hosts = hosts.size();
  criteria.shares_memory = hosts.size() == 1 && group.size() > 1;
  if (hosts.size() > 1) return;

  Numbering packages;
  bool all_bound = true;
  for (const int member : group.job_ranks()) {
    criteria.shares_memory &= book.shares_memory(domain.rank_of(member));
    all_bound &= peers.package_of(member) >= 0;
    packages.number_of(peers.package_of(member));
  }
  if (all_bound) criteria.packages = packages.size();
}

Roster::~Roster() = default;

Levels::Levels(const PeerDirectory& peers, const Roster& whole) {
  const Group& group = whole.group;
  Numbering numbering;
  std::vector<int> domain_of(group.size());
  std::vector<int> firsts;
  for (int rank = 0; rank < group.size(); ++rank) {
    const int member = group.job_rank(rank);
    domain_of[rank] =
        numbering.number_of(whole.criteria.hosts > 1 ? peers.host_of(member) : peers.package_of(member));
    if (numbering.size() > std::ssize(firsts)) firsts.push_back(member);
  }

  starts.resize(firsts.size() + 1);
  for (const int domain : domain_of) ++starts[domain + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Count> next = starts;
  std::vector<int> ranks(group.size());
  for (int rank = 0; rank < group.size(); ++rank) ranks[next[domain_of[rank]]++] = rank;
  is_blocked = std::is_sorted(ranks.begin(), ranks.end());

  const int own = domain_of[whole.rank];
  std::vector<int> mates;
  for (Count at = starts[own]; at < starts[own + 1]; ++at) mates.push_back(group.job_rank(ranks[at]));
  order = Group(std::move(ranks));
  local = std::make_unique<Roster>(peers, Group(std::move(mates)), place_of(whole.rank).rank);
  leaders = std::make_unique<Roster>(peers, Group(std::move(firsts)), own);
  leaders->criteria.shares_memory = false;  // a root may take any leader's place
}

Levels::Place Levels::place_of(int rank) const {
  const int position = order.rank_of(rank);
  const auto start = std::upper_bound(starts.begin(), starts.end(), position) - 1;
  return {static_cast<int>(start - starts.begin()), static_cast<int>(position - *start)};
}

}  // namespace plait::coll
