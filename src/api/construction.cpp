// The constructors of communicators without a topology.
#include "api/construction.hpp"

#include <climits>

#include "api/errors.hpp"
#include "api/objects/run_collective.hpp"
#include "api/requests.hpp"
#include "base/text.hpp"
#include "runtime/host_parts.hpp"

namespace plait::api {
namespace {

// Null `request`: the blocking form.
void duplicate(MPI_Comm handle, MPI_Info info, MPI_Comm* newcomm, MPI_Request* request) {
  Communicator& original = communicator_of(handle);
  const Info* hints = hints_of(info);
  required(newcomm, "newcomm") = MPI_COMM_NULL;
  const CommRef core = process.world->communicators.make_like(*original.core);
  const auto copy = make_object<Communicator>(core, original.errhandler, original.session);
  if (hints != nullptr) copy->accept_hints(*hints);
  // The collective comes first, so that a copy function that fails on one rank leaves no other waiting.
  const auto form = request != nullptr ? coll::Form::nonblocking : coll::Form::blocking;
  Request* started = launch(form, original, coll::duplicate, core);
  try {
    original.core->attributes.copy_to(original.id(), core->attributes);
  } catch (...) {
    if (started != nullptr) process.engine->release(*started);
    core->attributes.clear(copy->id());
    throw;
  }
  if (started != nullptr) *request = request_handle(*started);
  *newcomm = hand_out(*copy);
}

Group subgroup_of(const Comm& comm, MPI_Group handle) {
  Group group = peers_in(comm, handle);
  for (int rank = 0; rank < group.size(); ++rank) {
    if (comm.group().contains(group.job_rank(rank))) continue;
    fail(ErrorClass::group, "rank {} of group is not a member of {}", rank, describe(comm));
  }
  return group;
}

// As peers, for a group that comes without a communicator.
Group reachable(const Group& processes, const char* argument) {
  const ProcessNumbers& numbers = process.world->communicators.processes();
  if (!processes.contains(process.engine->job().rank())) return processes;  // and this rank takes no part
  const Domain* domain = numbers.common_domain(processes);
  if (domain == nullptr) {
    fail(ErrorClass::group,
         "the processes of {} are of several jobs, and no communicator has them all; connect them first, as "
         "with MPI_Intercomm_create",
         argument);
  }
  return numbers.as_peers(processes, *domain);
}

// Below the tags that a program can give, so that it meets no MPI_Comm_create_group.
int tag_for(const char* stringtag) {
  if (stringtag == nullptr) refuse_null("stringtag");
  return any_tag - 1 - static_cast<int>(std::hash<std::string_view>()(stringtag) % (1 << 30));
}

int job_rank_of_leader(const Group& group, int leader, const char* argument) {
  if (leader >= 0 && leader < group.size()) return group.job_rank(leader);
  fail(ErrorClass::rank, "{} is {}, and its group has {} ranks", argument, leader, group.size());
}

// As engine_call, for the constructors that have no parent, and whose error handler is an argument.
int parentless_call(const char* function, MPI_Errhandler errhandler, FunctionRef<void> body) {
  return call_with_handler(function, Kind::comm, errhandler, [&] {
    const Call call{function};
    const Awaiting awaiting(function, &call);
    const EngineAccess access(call);
    body();
  });
}

// What stands in for their parent: the whole job, which has a context even without MPI_COMM_WORLD.
Communicator stand_in_parent(MPI_Group group, MPI_Errhandler errhandler) {
  const Ref<Session>& session = object<GroupObject>(group, "group").session;
  if (session && !session->is_open()) fail(ErrorClass::session, "the group's session has been finalized");
  return {CommRef(process.world->communicators.world()), Ref(errhandler_for(Kind::comm, errhandler)),
          session};
}

// The hardware that the library can tell apart.
enum class Resource : std::uint8_t { none, cluster, host, package, package_or_rank };

// Equal for the ranks that share one, whoever asks. A rank that is not bound within one gets nothing, or,
// with package_or_rank, a number of its own.
std::optional<int> instance_of(Resource resource, const AddressBook& book, int rank) {
  constexpr int packages_per_host = 256;
  if (resource == Resource::cluster) return 0;
  if (resource == Resource::host) return book.host_of(rank);
  if (resource == Resource::package_or_rank && book.package_of(rank) < 0) return INT_MAX - rank;
  if (resource == Resource::none || book.package_of(rank) < 0) return std::nullopt;
  return book.host_of(rank) * packages_per_host + book.package_of(rank);
}

std::optional<int> instance_of(Resource resource, const Comm& comm, int rank) {
  return instance_of(resource, comm.domain().book, comm.domain().rank_of(comm.group().job_rank(rank)));
}

Resource resource_named_in(const Info* hints) {
  const std::string name =
      hints != nullptr ? lower_case(trim(hints->get("mpi_hw_resource_type").value_or(""))) : "";
  if (name == "mpi_shared_memory" || name == "hwloc://machine" || name == "machine") return Resource::host;
  if (name == "hwloc://package" || name == "package" || name == "socket") return Resource::package;
  return Resource::none;
}

// The largest one that divides the group.
Resource resource_dividing(const Comm& comm) {
  for (const Resource resource : {Resource::host, Resource::package}) {
    for (int rank = 1; rank < comm.size(); ++rank) {
      if (instance_of(resource, comm, rank) != instance_of(resource, comm, 0)) return resource;
    }
  }
  return Resource::none;
}

// Open MPI's further split types. No card tells these parts, so each rank looks up its own.
std::optional<HostPart> host_part_for([[maybe_unused]] int split_type) {
#ifdef OMPI_COMM_TYPE_NODE
  if (split_type == OMPI_COMM_TYPE_HWTHREAD) return HostPart::hardware_thread;
  if (split_type == OMPI_COMM_TYPE_CORE) return HostPart::core;
  if (split_type == OMPI_COMM_TYPE_L1CACHE) return HostPart::l1_cache;
  if (split_type == OMPI_COMM_TYPE_L2CACHE) return HostPart::l2_cache;
  if (split_type == OMPI_COMM_TYPE_L3CACHE) return HostPart::l3_cache;
  if (split_type == OMPI_COMM_TYPE_NUMA) return HostPart::numa_domain;
#endif
  return std::nullopt;
}

// A rank that is not bound within one gets a number of its own.
int own_instance_of(HostPart part, const Comm& comm) {
  constexpr int cpus_per_host = 8192;
  const std::optional<int> cpu = first_cpu_of_own(part);
  return cpu ? instance_of(Resource::host, comm, comm.rank()).value_or(0) * cpus_per_host + *cpu
             : INT_MAX - comm.rank();
}

Resource resource_for(int split_type, const Comm& comm, const Info* hints) {
  if (split_type == MPI_UNDEFINED) return Resource::none;
  if (split_type == MPI_COMM_TYPE_SHARED) return Resource::host;
  if (split_type == MPI_COMM_TYPE_HW_UNGUIDED) return resource_dividing(comm);
  if (split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED)
    return resource_named_in(hints);
#ifdef MPICH_COMM_TYPE_NEIGHBORHOOD
  if (split_type == MPICH_COMM_TYPE_NEIGHBORHOOD) return Resource::none;  // as if no hint were known
#endif
#ifdef OMPI_COMM_TYPE_NODE
  if (split_type == OMPI_COMM_TYPE_SOCKET) return Resource::package_or_rank;
  if (split_type >= OMPI_COMM_TYPE_BOARD && split_type <= OMPI_COMM_TYPE_CU) return Resource::host;
  if (split_type == OMPI_COMM_TYPE_CLUSTER) return Resource::cluster;
#endif
  fail(ErrorClass::arg, "split_type is {}, which is none of the MPI_COMM_TYPE_ values", split_type);
}

}  // namespace

PLAIT_API(Comm_dup) {
  return collective_call({function, comm}, [&] { duplicate(comm, MPI_INFO_NULL, newcomm, nullptr); });
}

PLAIT_API(Comm_dup_with_info) {
  return collective_call({function, comm}, [&] { duplicate(comm, info, newcomm, nullptr); });
}

PLAIT_API(Comm_idup) {
  return collective_call({function, comm}, coll::Form::nonblocking,
                         [&] { duplicate(comm, MPI_INFO_NULL, newcomm, &required(request, "request")); });
}

PLAIT_API(Comm_idup_with_info) {
  return collective_call({function, comm}, coll::Form::nonblocking,
                         [&] { duplicate(comm, info, newcomm, &required(request, "request")); });
}

PLAIT_API(Comm_split) {
  return collective_call({function, comm}, [&] {
    const auto chosen = color == MPI_UNDEFINED ? std::nullopt : std::optional(non_negative(color, "color"));
    construct(newcomm, communicator_of(comm), nullptr, coll::split, chosen, key);
  });
}

PLAIT_API(Comm_split_type) {
  return collective_call({function, comm}, [&] {
    const Communicator& parent = communicator_of(comm);
    const Info* hints = hints_of(info);
    if (const std::optional<HostPart> part = host_part_for(split_type)) {
      construct(newcomm, parent, hints, coll::split, std::optional(own_instance_of(*part, *parent.core)),
                key);
      return;
    }
    const Resource resource = resource_for(split_type, *parent.core, hints);
    construct(newcomm, parent, hints, coll::split, instance_of(resource, *parent.core, parent.core->rank()),
              key);
    if (split_type == MPI_COMM_TYPE_HW_UNGUIDED && hints != nullptr && *newcomm != MPI_COMM_NULL) {
      find<Info>(info)->set("mpi_hw_resource_type",
                            resource == Resource::host ? "hwloc://Machine" : "hwloc://Package");
    }
  });
}

PLAIT_API(Get_hw_resource_info) {
  return local_call(function, [&] {
    const AddressBook& book = process.engine->job().address_book();
    const bool is_bound = book.package_of(book.rank()) >= 0;
    required(hw_info, "hw_info") =
        hand_out_info({{"hwloc://Machine", "true"}, {"hwloc://Package", is_bound ? "true" : "false"}});
  });
}

PLAIT_API(Comm_create) {
  return collective_call({function, comm}, [&] {
    const Communicator& parent = communicator_of(comm);
    construct(newcomm, parent, nullptr, coll::create, subgroup_of(*parent.core, group));
  });
}

PLAIT_API(Comm_create_group) {
  return engine_call({function, comm, MPI_UNDEFINED, tag}, [&] {
    const Communicator& parent = communicator_of(comm);
    require_intracommunicator(*parent.core);
    construct(newcomm, parent, nullptr, coll::create_group, subgroup_of(*parent.core, group),
              checked_tag(tag));
  });
}

PLAIT_API(Comm_create_from_group) {
  return parentless_call(function, errhandler, [&] {
    const Communicator parent = stand_in_parent(group, errhandler);
    const Group members = reachable(group_of(group), "group");
    const int tag = tag_for(stringtag);
    if (members.size() > 1 && members.contains(process.engine->job().rank()))
      process.world->runtime.complete_exchange();
    construct(newcomm, parent, hints_of(info), coll::create_from_group, members, tag);
  });
}

PLAIT_API(Intercomm_create_from_groups) {
  return parentless_call(function, errhandler, [&] {
    required(newintercomm, "newintercomm") = MPI_COMM_NULL;
    if (local_group == MPI_GROUP_EMPTY || remote_group == MPI_GROUP_EMPTY) return;
    const Group local = reachable(group_of(local_group), "local_group");
    const int own = process.engine->job().rank();
    int remote = no_rank;
    if (job_rank_of_leader(local, local_leader, "local_leader") == own) {
      const int other = job_rank_of_leader(group_of(remote_group), remote_leader, "remote_leader");
      remote = other == own ? own : reachable(Group({own, other}), "the two leaders").job_rank(1);
    }
    const Communicator parent = stand_in_parent(local_group, errhandler);
    const int tag = tag_for(stringtag);
    process.world->runtime.complete_exchange();
    construct(newintercomm, parent, hints_of(info), coll::join_groups, local, local_leader, remote, tag);
  });
}

PLAIT_API(Intercomm_create) {
  return engine_call({function, local_comm, remote_leader, tag}, [&] {
    required(newintercomm, "newintercomm") = MPI_COMM_NULL;
    const Communicator& local = communicator_of(local_comm, "local_comm");
    require_intracommunicator(*local.core);
    const Comm* bridge = nullptr;
    if (checked_peer(*local.core, local_leader, "local_leader") == local.core->rank()) {
      bridge = communicator_of(peer_comm, "peer_comm").core.get();
      checked_peer(*bridge, remote_leader, "remote_leader");
      checked_tag(tag);
    }
    construct(newintercomm, local, nullptr, coll::create_intercomm, local_leader, bridge, remote_leader, tag);
  });
}

PLAIT_API(Intercomm_merge) {
  return engine_call({function, intercomm}, [&] {
    const Communicator& parent = communicator_of(intercomm, "intercomm");
    require_intercommunicator(*parent.core);
    construct(newintracomm, parent, nullptr, coll::merge_intercomm, high != 0);
  });
}

}  // namespace plait::api
