#include "comm/comm.hpp"

#include <algorithm>
#include <bit>

namespace plait {

Membership::~Membership() { owner_.memberships_.erase(group); }

Comm::Comm(Communicators& owner, std::uint32_t id, Members local, int rank, Members remote)
    : domain_(domain_of(owner.peers_, (remote ? remote : local)->group)),
      rank_(rank),
      peers_((remote ? remote : local)->group),
      group_(local->group),
      is_inter_(remote != nullptr),
      id_(id),
      owner_(owner),
      membership_(std::move(local)),
      remote_membership_(std::move(remote)) {}

Likeness Comm::compare(const Comm& other) const {
  if (this == &other) return Likeness::identical;
  if (is_inter_ != other.is_inter_) return Likeness::unequal;
  const auto compare = [&processes = owner_.processes_](const Group& own, const Group& others) {
    return processes.of_peers(own).compare(processes.of_peers(others));
  };
  return std::max({Likeness::congruent, compare(group_, other.group_), compare(peers_, other.peers_)});
}

void CommRef::destroy(Comm& comm) {
  Communicators& owner = comm.owner_;
  if (owner.on_retirement && comm.context_ != 0)
    owner.on_retirement(comm.context_, comm.context_ + (1 << traffic_bits) - 1);
  owner.free_ids_.push_back(comm.id_);
  owner.comms_[comm.id_].reset();
}

Communicators::Communicators(const PeerDirectory& peers)
    : peers_(peers), job_rank_(peers.links.job.rank()), contexts_(job_rank_, peers.links.job.size()) {
  const auto predefine = [this](Group group, Context context, const char* name) {
    const CommRef comm = make(std::move(group));
    comm->set_context(context);
    comm->name = name;
    CommRef::retain(*comm);
  };
  predefine(Group::consecutive(0, peers.links.job.size()), ContextSource::world, "MPI_COMM_WORLD");
  predefine(Group::consecutive(job_rank_, 1), ContextSource::self, "MPI_COMM_SELF");
}

Communicators::~Communicators() = default;

const Comm* Communicators::find_by_context(Context context) const {
  for (const auto& comm : comms_) {
    if (comm && comm->context(traffic_of(context)) == context) return comm.get();
  }
  return nullptr;
}

CommRef Communicators::make(Group group, const Group* remote) {
  const bool is_within_job =
      processes_.are_of_own_job(group) && (remote == nullptr || processes_.are_of_own_job(*remote));
  const auto members = [&](Group peers) {
    return membership_of(is_within_job ? processes_.of_peers(peers) : std::move(peers));
  };
  Comm::Members local = members(std::move(group));
  return add(std::move(local), remote != nullptr ? members(*remote) : nullptr);
}

Context Communicators::new_context() {
  return peers_.has_joined_domains() ? new_context_across_jobs() : contexts_.next();
}

CommRef Communicators::make_like(const Comm& original) {
  CommRef copy = add(original.membership_, original.remote_membership_);
  copy->topology = original.topology;
  return copy;
}

Comm::Members Communicators::membership_of(Group group) {
  if (const auto known = memberships_.find(group); known != memberships_.end()) return known->second.lock();
  auto membership = std::make_shared<Membership>(*this, std::move(group));
  memberships_.emplace(membership->group, membership);
  return membership;
}

CommRef Communicators::add(Comm::Members local, Comm::Members remote) {
  if (free_ids_.empty()) {
    // With room for every id, destroying a communicator cannot fail.
    free_ids_.reserve(std::bit_ceil(comms_.size() + 1));
    comms_.emplace_back();
    free_ids_.push_back(comms_.size() - 1);
  }
  const std::uint32_t id = free_ids_.back();
  const int rank = local->group.rank_of(job_rank_);
  comms_[id].reset(new Comm(*this, id, std::move(local), rank, std::move(remote)));
  free_ids_.pop_back();
  return CommRef(*comms_[id]);
}

}  // namespace plait
