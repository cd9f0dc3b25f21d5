// The collectives that move data.
#include "api/collective_entry.hpp"
#include "collectives/operations.hpp"

namespace plait::api {
namespace {

int barrier(const Invocation& invocation) {
  return collective_call(invocation.call(), invocation.form, [&] { invocation.launch(coll::barrier); });
}

int bcast(const Invocation& invocation, void* address, Count count, MPI_Datatype datatype, int root) {
  return collective_call(invocation.call(count, datatype, root), invocation.form, [&] {
    const Role role(invocation.core(), root);
    is_in_place(address, false, "buffer");
    invocation.launch(coll::bcast, role.root == no_rank ? Buffer{} : buffer_of(address, count, datatype),
                      role.root);
  });
}

// The two ends of a gather or scatter.
struct RootedData {
  RootedData(const Comm& comm, int root, const Side& of_each, const Side& of_root) : role(comm, root) {
    if (role.has_own_block) own = of_each.own_block(role.may_be_in_place());
    if (role.is_root) all = of_root.blocks(comm.peers().size());
  }

  Role role;
  coll::OwnBlock own;
  coll::Blocks all;
};

int gather(const Invocation& invocation, const Side& send, const Side& receive, int root) {
  const Side& own = send.is_mpi_in_place() ? receive : send;
  return collective_call(invocation.call(own.count(), own.datatype(), root), invocation.form, [&] {
    const RootedData data(invocation.core(), root, send, receive);
    invocation.launch(receive.is_uniform() ? coll::gather : coll::gatherv, data.own, data.all,
                      data.role.root);
  });
}

int scatter(const Invocation& invocation, const Side& send, const Side& receive, int root) {
  const Side& own = receive.is_mpi_in_place() ? send : receive;
  return collective_call(invocation.call(own.count(), own.datatype(), root), invocation.form, [&] {
    const RootedData data(invocation.core(), root, receive, send);
    invocation.launch(send.is_uniform() ? coll::scatter : coll::scatterv, data.all, data.own, data.role.root);
  });
}

int allgather(const Invocation& invocation, const Side& send, const Side& receive) {
  const Side& own = send.is_mpi_in_place() ? receive : send;
  return collective_call(invocation.call(own.count(), own.datatype()), invocation.form, [&] {
    const Comm& comm = invocation.core();
    invocation.launch(receive.is_uniform() ? coll::allgather : coll::allgatherv,
                      send.own_block(!comm.is_inter()), receive.blocks(comm.peers().size()));
  });
}

int alltoall(const Invocation& invocation, const Side& send, const Side& receive) {
  return collective_call(invocation.call(receive.count(), receive.datatype()), invocation.form, [&] {
    const Comm& comm = invocation.core();
    const coll::Blocks outgoing = send.blocks(comm.peers().size(), !comm.is_inter());
    const coll::Blocks incoming = receive.blocks(comm.peers().size());
    if (process.is_observed) observe_bytes(incoming.listed_bytes());
    invocation.launch(receive.is_uniform() ? coll::alltoall : coll::alltoallv, outgoing, incoming);
  });
}

Neighbors neighbors_of(const Comm& comm) { return neighbors_in(topology_of(comm), comm.rank()); }

int neighbor_allgather(const Invocation& invocation, const Side& send, const Side& receive) {
  return collective_call(invocation.call(send.count(), send.datatype()), invocation.form, [&] {
    const Neighbors neighbors = neighbors_of(invocation.core());
    invocation.launch(coll::neighbor_allgather, neighbors.destinations.empty() ? Buffer{} : send.buffer(),
                      receive.blocks(neighbors.sources.size()));
  });
}

int neighbor_alltoall(const Invocation& invocation, const Side& send, const Side& receive) {
  return collective_call(invocation.call(send.count(), send.datatype()), invocation.form, [&] {
    const Neighbors neighbors = neighbors_of(invocation.core());
    const coll::Blocks outgoing = send.blocks(neighbors.destinations.size());
    if (process.is_observed) observe_bytes(outgoing.listed_bytes());
    invocation.launch(coll::neighbor_alltoall, outgoing, receive.blocks(neighbors.sources.size()));
  });
}

}  // namespace

PLAIT_API(Barrier) { return barrier(invocation); }

PLAIT_API(Bcast) { return bcast(invocation, buffer, count, datatype, root); }

PLAIT_API(Gather) {
  return gather(invocation, {Side::send, sendbuf, sendcount, sendtype},
                {Side::receive, recvbuf, recvcount, recvtype}, root);
}

PLAIT_API(Gatherv) {
  return gather(invocation, {Side::send, sendbuf, sendcount, sendtype},
                {Side::receive, recvbuf, recvcounts, displs, recvtype}, root);
}

PLAIT_API(Scatter) {
  return scatter(invocation, {Side::send, sendbuf, sendcount, sendtype},
                 {Side::receive, recvbuf, recvcount, recvtype}, root);
}

PLAIT_API(Scatterv) {
  return scatter(invocation, {Side::send, sendbuf, sendcounts, displs, sendtype},
                 {Side::receive, recvbuf, recvcount, recvtype}, root);
}

PLAIT_API(Allgather) {
  return allgather(invocation, {Side::send, sendbuf, sendcount, sendtype},
                   {Side::receive, recvbuf, recvcount, recvtype});
}

PLAIT_API(Allgatherv) {
  return allgather(invocation, {Side::send, sendbuf, sendcount, sendtype},
                   {Side::receive, recvbuf, recvcounts, displs, recvtype});
}

PLAIT_API(Alltoall) {
  return alltoall(invocation, {Side::send, sendbuf, sendcount, sendtype},
                  {Side::receive, recvbuf, recvcount, recvtype});
}

PLAIT_API(Alltoallv) {
  return alltoall(invocation, {Side::send, sendbuf, sendcounts, sdispls, sendtype},
                  {Side::receive, recvbuf, recvcounts, rdispls, recvtype});
}

PLAIT_API(Alltoallw) {
  return alltoall(invocation, {Side::send, sendbuf, sendcounts, sdispls, sendtypes},
                  {Side::receive, recvbuf, recvcounts, rdispls, recvtypes});
}

PLAIT_API(Neighbor_allgather) {
  return neighbor_allgather(invocation, {Side::send, sendbuf, sendcount, sendtype},
                            {Side::receive, recvbuf, recvcount, recvtype});
}

PLAIT_API(Neighbor_allgatherv) {
  return neighbor_allgather(invocation, {Side::send, sendbuf, sendcount, sendtype},
                            {Side::receive, recvbuf, recvcounts, displs, recvtype});
}

PLAIT_API(Neighbor_alltoall) {
  return neighbor_alltoall(invocation, {Side::send, sendbuf, sendcount, sendtype},
                           {Side::receive, recvbuf, recvcount, recvtype});
}

PLAIT_API(Neighbor_alltoallv) {
  return neighbor_alltoall(invocation, {Side::send, sendbuf, sendcounts, sdispls, sendtype},
                           {Side::receive, recvbuf, recvcounts, rdispls, recvtype});
}

PLAIT_API(Neighbor_alltoallw) {
  return neighbor_alltoall(invocation, {Side::send, sendbuf, sendcounts, sdispls, sendtypes},
                           {Side::receive, recvbuf, recvcounts, rdispls, recvtypes});
}

}  // namespace plait::api
