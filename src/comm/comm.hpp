#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "comm/attributes.hpp"
#include "comm/context.hpp"
#include "comm/group.hpp"
#include "comm/process_numbers.hpp"
#include "comm/topology.hpp"

namespace plait {

class Communicators;

// What a higher layer keeps with a communicator.
class CommExtension {
 public:
  virtual ~CommExtension() = default;
};

// What a rank's communicators share if their groups are equal.
class Membership {
 public:
  Membership(Communicators& owner, Group members) : group(std::move(members)), owner_(owner) {}
  Membership(const Membership&) = delete;
  ~Membership();

  const Group group;
  std::unique_ptr<CommExtension> roster;  // the collectives'

 private:
  Communicators& owner_;
};

// All ranks count alike, even a call that has no memory for anything else.
struct CollectiveCounts {
  std::uint64_t blocking = 0;
  std::uint64_t nonblocking = 0;
  std::uint64_t persistent = 0;

  std::uint64_t total() const { return blocking + nonblocking + persistent; }
};

// Communicators::make gives one, and it lasts as long as any CommRef to it.
class Comm {
 public:
  Comm(const Comm&) = delete;
  Comm& operator=(const Comm&) = delete;

  std::uint32_t id() const { return id_; }  // another may take it once this one is gone
  Context context() const { return context_; }
  Context context(Traffic traffic) const { return context_ + static_cast<Context>(traffic); }
  int rank() const { return rank_; }
  int size() const { return group_.size(); }
  const Group& group() const { return group_; }
  bool is_inter() const { return is_inter_; }
  // Those whom a message may name: the remote group of an intercommunicator, else group().
  const Group& peers() const { return peers_; }
  Membership& membership() const { return *membership_; }  // of group()

  Domain& domain() const { return *domain_; }  // of both groups
  // Whether nothing but one reference to this communicator keeps its domain.
  bool is_last_user_of_domain() const { return references_ == 1 && domain().users == 1; }
  Likeness compare(const Comm& other) const;

  // Ends the making of a communicator. Until then it can carry no messages.
  void set_context(Context context) { context_ = context; }

 private:
  DomainRef domain_;  // outlives the rest, which may use its transports

 public:
  std::string name;
  Attributes attributes;
  std::shared_ptr<const Topology> topology;  // null if it has none
  CollectiveCounts collectives_made;
  std::unique_ptr<CommExtension> collective_state;

 private:
  friend class Communicators;
  friend class CommRef;

  using Members = std::shared_ptr<Membership>;

  Comm(Communicators& owner, std::uint32_t id, Members local, int rank, Members remote);

  Context context_ = 0;
  int rank_;
  std::uint32_t references_ = 0;
  Group peers_;
  Group group_;
  bool is_inter_;
  std::uint32_t id_;
  Communicators& owner_;
  Members membership_;
  Members remote_membership_;
};

// A counted reference. The count is not atomic: like the engine, it is for one thread at a time.
class CommRef {
 public:
  CommRef() = default;
  explicit CommRef(Comm& comm) : comm_(&comm) { ++comm.references_; }
  CommRef(const CommRef& other) : comm_(other.comm_) {
    if (comm_ != nullptr) ++comm_->references_;
  }
  CommRef(CommRef&& other) noexcept : comm_(std::exchange(other.comm_, nullptr)) {}
  CommRef& operator=(CommRef other) noexcept {
    std::swap(comm_, other.comm_);
    return *this;
  }
  ~CommRef() {
    if (comm_ != nullptr) release(*comm_);
  }

  Comm* get() const { return comm_; }
  Comm& operator*() const { return *comm_; }
  Comm* operator->() const { return comm_; }
  explicit operator bool() const { return comm_ != nullptr; }

  // For a reference that is kept as a plain pointer, such as a handle or Request::owner.
  static void retain(Comm& comm) { ++comm.references_; }
  static void release(Comm& comm) {
    if (--comm.references_ == 0) destroy(comm);
  }

 private:
  static void destroy(Comm& comm);

  Comm* comm_ = nullptr;
};

// All communicators of one rank. It destroys those that are left, so no CommRef may outlive it.
class Communicators {
 public:
  static constexpr std::uint32_t world_id = 0;
  static constexpr std::uint32_t self_id = 1;

  explicit Communicators(const PeerDirectory& peers);
  ~Communicators();

  Comm& world() const { return *comms_[world_id]; }
  Comm& self() const { return *comms_[self_id]; }
  // Null unless a communicator has this id.
  Comm* find(std::uint32_t id) const { return id < comms_.size() ? comms_[id].get() : nullptr; }
  template <class Action>
  void for_each(const Action& action) const {
    for (const auto& comm : comms_) {
      if (comm) action(std::as_const(*comm));
    }
  }
  // For reports: the one that a message of any Traffic belongs to, or null. It searches them all.
  const Comm* find_by_context(Context context) const;

  // A communicator that has no context yet. This rank must be in `group`. If all are ranks of this job, it
  // lies in the own domain, whichever they were in.
  CommRef make(Group group, const Group* remote = nullptr);
  // Likewise, with the groups and the topology of another.
  CommRef make_like(const Comm& original);

  // One that no rank of any job has made or will make. Disjoint groups may share it.
  Context new_context();
  Context new_context_across_jobs() { return contexts_.next_across_jobs(peers_.name_of(job_rank_)); }

  ProcessNumbers& processes() { return processes_; }

  // Is told the first and last context of a communicator that has lost its last reference. It must not throw.
  std::function<void(Context first, Context last)> on_retirement;

 private:
  friend class Comm;
  friend class CommRef;
  friend class Membership;

  struct GroupHash {
    std::size_t operator()(const Group& group) const noexcept { return group.hash(); }
  };

  Comm::Members membership_of(Group group);
  CommRef add(Comm::Members local, Comm::Members remote);

  const PeerDirectory& peers_;
  int job_rank_;
  ProcessNumbers processes_{peers_};
  ContextSource contexts_;
  std::unordered_map<Group, std::weak_ptr<Membership>, GroupHash> memberships_;
  std::vector<std::unique_ptr<Comm>> comms_;
  std::vector<std::uint32_t> free_ids_;
};

}  // namespace plait
