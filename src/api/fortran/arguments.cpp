#include "api/fortran/arguments.hpp"

#include <algorithm>
#include <string_view>

namespace plait::fortran {
namespace {

// C assumes room for the longest result of any call, however short the Fortran variable is.
constexpr std::size_t longest_result =
    std::max({MPI_MAX_LIBRARY_VERSION_STRING, MPI_MAX_PORT_NAME, MPI_MAX_INFO_VAL});

struct Degrees {
  int in = 0;
  int out = 0;
};

Degrees degrees_of(MPI_Comm comm) {
  Degrees degrees;
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_DIST_GRAPH) {
    int weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &weighted);
  } else if (topology == MPI_GRAPH) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &degrees.in);
    degrees.out = degrees.in;
  } else if (topology == MPI_CART) {
    int dimensions = 0;
    PMPI_Cartdim_get(comm, &dimensions);
    degrees.in = degrees.out = 2 * dimensions;
  }
  return degrees;
}

}  // namespace

String as_string(const char* text, Length length) {
  const std::string_view padded(text, length);
  const std::size_t first = padded.find_first_not_of(' ');
  if (first == std::string_view::npos) return {};
  return {std::string(padded.substr(first, padded.find_last_not_of(' ') + 1 - first))};
}

// The old value is copied in, so that it survives a call that writes nothing.
WrittenString::WrittenString(char* fortran, Length length)
    : fortran_(fortran), length_(length), text_(std::max<std::size_t>(length, longest_result) + 1) {
  std::copy_n(fortran, length, text_.data());
}

WrittenString::~WrittenString() {
  const char* text = text_.data();
  std::fill(std::copy(text, std::find(text, text + length_, '\0'), fortran_), fortran_ + length_, ' ');
}

MPI_Fint report_no_memory(const MPI_Fint* comm) {
  PMPI_Comm_call_errhandler(comm != nullptr ? kind::comm::to_c(*comm) : MPI_COMM_WORLD, MPI_ERR_NO_MEM);
  return MPI_ERR_NO_MEM;
}

int peers(const MPI_Fint* comm, void* buffer) {
  if (as_buffer(buffer) == MPI_IN_PLACE) return 0;
  const MPI_Comm handle = kind::comm::to_c(*comm);
  int is_inter = 0, size = 0;
  PMPI_Comm_test_inter(handle, &is_inter);
  (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(handle, &size);
  return size;
}

int sources(const MPI_Fint* comm) { return degrees_of(kind::comm::to_c(*comm)).in; }
int destinations(const MPI_Fint* comm) { return degrees_of(kind::comm::to_c(*comm)).out; }

}  // namespace plait::fortran
