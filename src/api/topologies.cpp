// Cartesian, graph and distributed-graph topologies.
#include <algorithm>

#include "api/construction.hpp"
#include "api/engine_entry.hpp"

namespace plait::api {
namespace {

template <class Shape>
const Shape& shape_of(MPI_Comm handle, const char* noun) {
  const Comm& comm = *communicator_of(handle).core;
  const auto* shape = std::get_if<Shape>(&topology_of(comm));
  if (shape == nullptr) fail(ErrorClass::topology, "the topology of {} is not {}", describe(comm), noun);
  return *shape;
}

const Cartesian& grid_of(MPI_Comm comm) { return shape_of<Cartesian>(comm, "Cartesian"); }
const Graph& graph_of(MPI_Comm comm) { return shape_of<Graph>(comm, "a graph"); }
const DistributedGraph& distributed_graph_of(MPI_Comm comm) {
  return shape_of<DistributedGraph>(comm, "a distributed graph");
}

std::vector<int> list_of(const int* items, int length, const char* argument) {
  const std::span list = array_of(items, length, argument);
  return {list.begin(), list.end()};
}

// Stores as many as there is room for.
void store_list(std::span<const int> list, int* out, int room, const char* argument) {
  const std::size_t length = std::min<std::size_t>(list.size(), std::max(room, 0));
  std::copy_n(list.begin(), length, array_of(out, Count(length), argument).begin());
}

int checked_dimensions(int ndims) {
  if (ndims < 0) fail(ErrorClass::dims, "ndims is {}, but it cannot be negative", ndims);
  return ndims;
}

const Communicator& parent_for(MPI_Comm handle, int ranks_needed) {
  const Communicator& parent = communicator_of(handle);
  require_intracommunicator(*parent.core);
  if (ranks_needed > parent.core->size()) {
    fail(ErrorClass::arg, "the topology has {} ranks, but {} has only {}", ranks_needed,
         describe(*parent.core), parent.core->size());
  }
  return parent;
}

Cartesian make_grid(int ndims, const int* dims, const int* periods) {
  const std::span periodic = array_of(periods, checked_dimensions(ndims), "periods");
  std::vector<Cartesian::Axis> axes;
  for (const int length : array_of(dims, ndims, "dims")) axes.push_back({length, periodic[axes.size()] != 0});
  return Cartesian(std::move(axes));
}

Graph make_graph(int nnodes, const int* index, const int* edges) {
  std::vector<int> ends = list_of(index, non_negative(nnodes, "nnodes"), "index");
  const int edge_count = ends.empty() ? 0 : non_negative(ends.back(), "the last entry of index");
  return {std::move(ends), list_of(edges, edge_count, "edges")};
}

// Ranks are never reordered.
int rank_in_topology(MPI_Comm comm, int size) {
  const int rank = parent_for(comm, size).core->rank();
  return rank < size ? rank : MPI_UNDEFINED;
}

std::vector<int> neighbor_list(const Comm& comm, const int* ranks, int length, const char* argument) {
  std::vector<int> list = list_of(ranks, length, argument);
  for (const int rank : list) checked_peer(comm, rank, argument);
  return list;
}

// Empty for MPI_UNWEIGHTED.
std::vector<int> weight_list(const int* weights, int length, const char* argument) {
  if (weights == MPI_UNWEIGHTED || length == 0) return {};
  if (weights == MPI_WEIGHTS_EMPTY)
    fail(ErrorClass::arg, "{} is MPI_WEIGHTS_EMPTY, but there are {} edges", argument, length);
  std::vector<int> list = list_of(weights, length, argument);
  for (const int weight : list) non_negative(weight, "a weight");
  return list;
}

int rank_or_nobody(int rank) { return rank == no_rank ? MPI_PROC_NULL : rank; }

}  // namespace

PLAIT_API(Topo_test) {
  return local_call(function, comm, [&] {
    const Topology* topology = communicator_of(comm).core->topology.get();
    int& kind = required(status, "status");
    kind = MPI_UNDEFINED;
    if (std::get_if<Cartesian>(topology) != nullptr) kind = MPI_CART;
    if (std::get_if<Graph>(topology) != nullptr) kind = MPI_GRAPH;
    if (std::get_if<DistributedGraph>(topology) != nullptr) kind = MPI_DIST_GRAPH;
  });
}

PLAIT_API(Dims_create) {
  return local_call(function,
                    [&] { balance_dimensions(nnodes, array_of(dims, checked_dimensions(ndims), "dims")); });
}

PLAIT_API(Cart_create) {
  ignore(reorder);
  return collective_call({function, comm_old}, [&] {
    required(comm_cart, "comm_cart") = MPI_COMM_NULL;
    const Cartesian grid = make_grid(ndims, dims, periods);
    construct(comm_cart, parent_for(comm_old, grid.size()), nullptr, coll::create_with_topology,
              Topology(grid));
  });
}

PLAIT_API(Cart_sub) {
  return collective_call({function, comm}, [&] {
    const std::vector<int> keep = list_of(remain_dims, int(grid_of(comm).axes().size()), "remain_dims");
    construct(newcomm, communicator_of(comm), nullptr, coll::slice_grid, keep);
  });
}

PLAIT_API(Cart_map) {
  return local_call(function, comm, [&] {
    required(newrank, "newrank") = rank_in_topology(comm, make_grid(ndims, dims, periods).size());
  });
}

PLAIT_API(Cartdim_get) {
  return local_call(function, comm, [&] { required(ndims, "ndims") = int(grid_of(comm).axes().size()); });
}

PLAIT_API(Cart_get) {
  return local_call(function, comm, [&] {
    const Cartesian& grid = grid_of(comm);
    std::vector<int> lengths;
    std::vector<int> periodic;
    for (const Cartesian::Axis& axis : grid.axes()) {
      lengths.push_back(axis.length);
      periodic.push_back(axis.periodic);
    }
    store_list(lengths, dims, maxdims, "dims");
    store_list(periodic, periods, maxdims, "periods");
    store_list(grid.coordinates_of(communicator_of(comm).core->rank()), coords, maxdims, "coords");
  });
}

PLAIT_API(Cart_rank) {
  return local_call(function, comm, [&] {
    const Cartesian& grid = grid_of(comm);
    required(rank, "rank") = grid.rank_at(array_of(coords, Count(grid.axes().size()), "coords"));
  });
}

PLAIT_API(Cart_coords) {
  return local_call(function, comm,
                    [&] { store_list(grid_of(comm).coordinates_of(rank), coords, maxdims, "coords"); });
}

PLAIT_API(Cart_shift) {
  return local_call(function, comm, [&] {
    const Cartesian::Shift shift = grid_of(comm).shift(communicator_of(comm).core->rank(), direction, disp);
    required(rank_source, "rank_source") = rank_or_nobody(shift.source);
    required(rank_dest, "rank_dest") = rank_or_nobody(shift.destination);
  });
}

PLAIT_API(Graph_create) {
  ignore(reorder);
  return collective_call({function, comm_old}, [&] {
    construct(comm_graph, parent_for(comm_old, nnodes), nullptr, coll::create_with_topology,
              Topology(make_graph(nnodes, index, edges)));
  });
}

PLAIT_API(Graph_map) {
  return local_call(function, comm, [&] {
    required(newrank, "newrank") = rank_in_topology(comm, make_graph(nnodes, index, edges).size());
  });
}

PLAIT_API(Graphdims_get) {
  return local_call(function, comm, [&] {
    required(nnodes, "nnodes") = graph_of(comm).size();
    required(nedges, "nedges") = int(graph_of(comm).edges().size());
  });
}

PLAIT_API(Graph_get) {
  return local_call(function, comm, [&] {
    store_list(graph_of(comm).index(), index, maxindex, "index");
    store_list(graph_of(comm).edges(), edges, maxedges, "edges");
  });
}

PLAIT_API(Graph_neighbors_count) {
  return local_call(function, comm,
                    [&] { required(nneighbors, "nneighbors") = int(graph_of(comm).edges_of(rank).size()); });
}

PLAIT_API(Graph_neighbors) {
  return local_call(function, comm,
                    [&] { store_list(graph_of(comm).edges_of(rank), neighbors, maxneighbors, "neighbors"); });
}

PLAIT_API(Dist_graph_create_adjacent) {
  ignore(reorder);
  return collective_call({function, comm_old}, [&] {
    const Communicator& parent = parent_for(comm_old, 0);
    DistributedGraph graph{
        .neighbors = {neighbor_list(*parent.core, sources, non_negative(indegree, "indegree"), "a source"),
                      neighbor_list(*parent.core, destinations, non_negative(outdegree, "outdegree"),
                                    "a destination")},
        .weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED,
        .source_weights = weight_list(sourceweights, indegree, "sourceweights"),
        .destination_weights = weight_list(destweights, outdegree, "destweights")};
    construct(comm_dist_graph, parent, hints_of(info), coll::create_with_topology,
              Topology(std::move(graph)));
  });
}

PLAIT_API(Dist_graph_create) {
  ignore(reorder);
  return collective_call({function, comm_old}, [&] {
    const Communicator& parent = parent_for(comm_old, 0);
    const std::vector<int> origins = neighbor_list(*parent.core, sources, non_negative(n, "n"), "a source");
    std::vector<coll::Edge> edges;
    for (int i = 0; const int degree : array_of(degrees, n, "degrees")) {
      edges.insert(edges.end(), non_negative(degree, "a degree"), {origins[i++], 0, 1});
    }
    const std::vector<int> ends =
        neighbor_list(*parent.core, destinations, int(edges.size()), "a destination");
    const std::vector<int> costs = weight_list(weights, int(edges.size()), "weights");
    for (std::size_t i = 0; i < edges.size(); ++i) {
      edges[i].destination = ends[i];
      if (!costs.empty()) edges[i].weight = costs[i];
    }
    construct(comm_dist_graph, parent, hints_of(info), coll::create_from_edges, edges,
              weights != MPI_UNWEIGHTED);
  });
}

PLAIT_API(Dist_graph_neighbors_count) {
  return local_call(function, comm, [&] {
    const DistributedGraph& graph = distributed_graph_of(comm);
    required(indegree, "indegree") = int(graph.neighbors.sources.size());
    required(outdegree, "outdegree") = int(graph.neighbors.destinations.size());
    required(weighted, "weighted") = graph.weighted;
  });
}

PLAIT_API(Dist_graph_neighbors) {
  return local_call(function, comm, [&] {
    const DistributedGraph& graph = distributed_graph_of(comm);
    store_list(graph.neighbors.sources, sources, maxindegree, "sources");
    store_list(graph.neighbors.destinations, destinations, maxoutdegree, "destinations");
    if (!graph.weighted) return;
    if (sourceweights != MPI_UNWEIGHTED)
      store_list(graph.source_weights, sourceweights, maxindegree, "sourceweights");
    if (destweights != MPI_UNWEIGHTED)
      store_list(graph.destination_weights, destweights, maxoutdegree, "destweights");
  });
}

}  // namespace plait::api
