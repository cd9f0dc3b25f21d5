#pragma once

#include <map>
#include <vector>

#include "comm/group.hpp"
#include "engine/peers/directory.hpp"

namespace plait {

// The one in which a communicator's group lies.
Domain& domain_of(const PeerDirectory& peers, const Group& group);

// A communicator's group lists peers, and a process may be several of those, each for a while. So the groups
// that a program holds list processes instead. A rank of this job has its rank as its number, and any other
// process a large one, for good.
class ProcessNumbers {
 public:
  explicit ProcessNumbers(const PeerDirectory& peers) : peers_(peers) {}

  // Groups of processes pass unchanged, and need no Guard.
  Group of_peers(const Group& group);
  // A process that is not in the domain becomes a number that none of its groups has.
  Group as_peers(const Group& processes, const Domain& domain) const;
  // The own domain if it has them all, else the same joined one on each of them. Null if there is none.
  const Domain* common_domain(const Group& processes) const;
  bool are_of_own_job(const Group& group) const;

 private:
  static constexpr int first_foreign = 1 << 30;

  bool is_in_joined_domain(const Group& group) const;
  ProcessName name_of(int process) const;

  const PeerDirectory& peers_;
  std::map<ProcessName, int> numbers_;
  std::vector<ProcessName> names_;
};

}  // namespace plait
