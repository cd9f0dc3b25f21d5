#pragma once

#include "comm/comm.hpp"
#include "engine/engine_core.hpp"

namespace plait::coll {

// All processes of a communicator, in an order that both sides of an intercommunicator agree on. So a place
// in it means the same to all of them, and may go on the wire.
class Members {
 public:
  explicit Members(const Comm& comm)
      : domain_(&comm.domain()), first_(comm.group()), own_place_(comm.rank()) {
    if (!comm.is_inter()) return;
    second_ = comm.peers();
    if (comm.domain().rank_of(first_.job_rank(0)) < comm.domain().rank_of(second_.job_rank(0))) return;
    std::swap(first_, second_);
    own_place_ += first_.size();
  }

  bool lie_in(const Domain& domain) const { return domain_ == &domain; }
  int size() const { return first_.size() + second_.size(); }
  int own_place() const { return own_place_; }
  bool has_place(int place) const { return place >= 0 && place < size(); }
  // Which of the two groups, from 0.
  int side_of(int place) const { return place < first_.size() ? 0 : 1; }

  int peer_at(int place) const {
    return side_of(place) == 0 ? first_.job_rank(place) : second_.job_rank(place - first_.size());
  }
  // no_rank for a peer that is no member.
  int place_of(int peer) const {
    if (const int rank = first_.rank_of(peer); rank != no_rank) return rank;
    const int rank = second_.rank_of(peer);
    return rank != no_rank ? first_.size() + rank : no_rank;
  }

  // The places of those that have failed, in the order in which this rank learnt of it.
  std::vector<int> failed_places(const FailurePath& failures) const {
    std::vector<int> places;
    for (const FailedPeer& failed : failures.failed_peers()) {
      if (const int place = place_of(failed.peer); place != no_rank) places.push_back(place);
    }
    return places;
  }

  // The place of the last of them that has died, or no_rank. A link that is merely lost does not count.
  int latest_death(const FailurePath& failures) const {
    int latest = no_rank;
    for (const FailedPeer& failed : failures.failed_peers()) {
      const int place = place_of(failed.peer);
      if (place != no_rank && failed.fault.error_class() == ErrorClass::process_failed) latest = place;
    }
    return latest;
  }

 private:
  const Domain* domain_;  // which this does not keep
  Group first_;
  Group second_;
  int own_place_;
};

}  // namespace plait::coll
