#include "base/foreign_transports.hpp"

#include "base/foreign_network.hpp"

namespace plait {
namespace {

// Where variables disagree, the earlier row wins.
constexpr ForeignVariable transport_variables[] = {
    {"pml mtl btl", "Sets PLAIT_TRANSPORTS; a btl of ^openib sets PLAIT_RDMA=ucx."},
    {"I_MPI_FABRICS I_MPI_FABRICS_LIST", "Sets PLAIT_TRANSPORTS."},
    {"I_MPI_FALLBACK I_MPI_FALLBACK_DEVICE", "Unless it is off, tcp is added to Intel's fabrics."},
    {foreign_names::netmod, "ofi, ucx or tcp: that transport is used between hosts."},
    {foreign_names::no_local, "1 leaves out shm."},
    {"I_MPI_SHM", "off leaves out shm."},
    {"FI_PROVIDER", "Intel's provider mlx, here or in I_MPI_OFI_PROVIDER, means ucx."},
    {foreign_names::provider, "The first name sets PLAIT_OFI_PROVIDER."},
    {foreign_names::needless,
     "Not needed: one-sided calls use the job's transports, and those take any device."},
    {"btl_tcp_if_include btl_tcp_if_exclude", "Sets PLAIT_TCP_INTERFACES."},
    {foreign_names::interfaces, "Sets PLAIT_TCP_INTERFACES."},
    {"btl_tcp_port_min_v4 btl_tcp_port_range_v4 btl_tcp_port_min_v6 btl_tcp_port_range_v6",
     "The first port and the number of ports in PLAIT_TCP_PORTS."},
    {foreign_names::rank_ports, "Sets PLAIT_TCP_PORTS."},
    {foreign_names::launcher_ports, "Sets PLAIT_TCP_PORTS, unless a range for the ranks is given."},
};

}  // namespace

std::span<const ForeignVariable> foreign_transport_variables() { return transport_variables; }

void map_foreign_transports(ForeignReader& reader) {
  map_foreign_fabrics(reader);
  map_foreign_interfaces(reader);
  map_foreign_ports(reader);
}

}  // namespace plait
