#include "comm/comm.hpp"

#include <algorithm>
#include <bit>

namespace plait {

Comm::Comm(Communicators& owner, std::uint32_t id, Group group, int rank, const Group* remote)
    : rank_(rank),
      peers_(remote != nullptr ? *remote : group),
      group_(std::move(group)),
      is_inter_(remote != nullptr),
      id_(id),
      owner_(owner) {}

Likeness Comm::compare(const Comm& other) const {
  if (this == &other) return Likeness::identical;
  if (is_inter_ != other.is_inter_) return Likeness::unequal;
  return std::max({Likeness::congruent, group_.compare(other.group_), peers_.compare(other.peers_)});
}

void CommRef::destroy(Comm& comm) {
  Communicators& owner = comm.owner_;
  if (owner.on_retirement && comm.context_ != 0)
    owner.on_retirement(comm.context_, comm.context_ + (1 << traffic_bits) - 1);
  owner.free_ids_.push_back(comm.id_);
  owner.comms_[comm.id_].reset();
}

Communicators::Communicators(int job_rank, int job_size, int job_number)
    : job_rank_(job_rank), contexts_(job_number, job_rank, job_size) {
  const auto predefine = [this](Group group, Context context, const char* name) {
    const CommRef comm = make(std::move(group));
    comm->set_context(context);
    comm->name = name;
    CommRef::retain(*comm);
  };
  predefine(Group::consecutive(0, job_size), ContextSource::world, "MPI_COMM_WORLD");
  predefine(Group::consecutive(job_rank, 1), ContextSource::self, "MPI_COMM_SELF");
}

Communicators::~Communicators() = default;

const Comm* Communicators::find_by_context(Context context) const {
  for (const auto& comm : comms_) {
    if (comm && comm->context(traffic_of(context)) == context) return comm.get();
  }
  return nullptr;
}

CommRef Communicators::make(Group group, const Group* remote) {
  if (free_ids_.empty()) {
    // With room for every id, destroying a communicator cannot fail.
    free_ids_.reserve(std::bit_ceil(comms_.size() + 1));
    comms_.emplace_back();
    free_ids_.push_back(comms_.size() - 1);
  }
  const std::uint32_t id = free_ids_.back();
  const int rank = group.rank_of(job_rank_);
  comms_[id].reset(new Comm(*this, id, std::move(group), rank, remote));
  free_ids_.pop_back();
  return CommRef(*comms_[id]);
}

CommRef Communicators::make_like(const Comm& original) {
  CommRef copy = make(original.group(), original.is_inter() ? &original.peers() : nullptr);
  copy->topology = original.topology;
  return copy;
}

}  // namespace plait
