#include "collectives/acknowledgments.hpp"

#include <algorithm>

namespace plait::coll {
namespace {

bool is_member_of(const Comm& comm, int peer) {
  return comm.group().contains(peer) || comm.peers().contains(peer);
}

}  // namespace

Group Acknowledgments::failed_in(const Comm& comm) const {
  std::vector<int> peers;
  for (const FailedPeer& failed : engine_.failures().failed_peers()) {
    if (is_member_of(comm, failed.peer)) peers.push_back(failed.peer);
  }
  return Group(std::move(peers));
}

int Acknowledgments::count_in(const Comm& comm) const {
  const auto count = counts_.find(comm.context());
  return count != counts_.end() ? count->second : 0;
}

int Acknowledgments::acknowledge(const Comm& comm, int most) {
  const int count = std::min(most, failed_in(comm).size());
  if (count > count_in(comm)) counts_[comm.context()] = count;
  return count_in(comm);
}

const Fault* Acknowledgments::interruption_in(Context context) noexcept {
  const FailurePath& failures = engine_.failures();
  const std::pair question(context, engine_.setbacks());
  if (!failures.survives_deaths() || failures.failed_peers().empty() || question == known_as_clear_)
    return nullptr;
  const Comm* comm = communicators_.find_by_context(context);
  const Fault* fault = comm != nullptr ? first_unacknowledged_sender(*comm) : nullptr;
  if (fault == nullptr) known_as_clear_ = question;
  return fault;
}

const Fault* Acknowledgments::first_unacknowledged_sender(const Comm& comm) const noexcept {
  int acknowledged = count_in(comm);
  for (const FailedPeer& failed : engine_.failures().failed_peers()) {
    if (is_member_of(comm, failed.peer) && --acknowledged < 0 && comm.peers().contains(failed.peer))
      return &failed.fault;
  }
  return nullptr;
}

}  // namespace plait::coll
