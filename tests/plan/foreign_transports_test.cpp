#include "base/foreign_transports.hpp"

#include "base/foreign_variables.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

// The settings and then the notes that result from NAME=VALUE words. A name in lower case is Open MPI's.
std::string transport_settings(std::string_view words) {
  Environment environment;
  for (const std::string& word : split(words, " ")) {
    const std::size_t equals = word.find('=');
    environment[(word.front() >= 'a' ? "OMPI_MCA_" : "") + word.substr(0, equals)] = word.substr(equals + 1);
  }
  std::vector<std::string> notes;
  map_foreign_settings(environment, notes);
  std::vector<std::string> parts;
  for (const auto& [name, value] : environment) {
    if (name.starts_with("PLAIT_") && !name.starts_with("PLAIT_JOB_"))
      parts.push_back(name.substr(6) + '=' + value);
  }
  parts.insert(parts.end(), notes.begin(), notes.end());

  // Each rank maps what mpirun has mapped already.
  Environment again = environment;
  map_foreign_settings(again, notes);
  EXPECT_EQ(again, environment) << words;
  return join(parts, "; ");
}

void expect_settings(std::initializer_list<std::pair<const char*, const char*>> rows) {
  for (const auto& [words, expected] : rows) EXPECT_EQ(transport_settings(words), expected) << words;
}

TEST(ForeignTransports, ListsOfBtlsHold) {
  expect_settings({
      {"btl=self,vader,sm,openib,tcp", "TRANSPORTS=shm,verbs,tcp"},
      {"btl=tcp,self pml=ob1", "TRANSPORTS=tcp"},
      {"btl=smcuda,uct", "TRANSPORTS=shm,ucx"},
      {"btl=self,vader pml=ob1", "TRANSPORTS=shm"},
      {"btl=self,vader", ""},
      {"btl=self", ""},
      {"btl=usnic,tcp", "TRANSPORTS=tcp; 'usnic' in OMPI_MCA_btl has no meaning in Plait and is ignored"},
  });
}

TEST(ForeignTransports, ALayerKeepsSharedMemoryAndAWayOut) {
  expect_settings({
      {"pml=ucx", "TRANSPORTS=shm,ucx,tcp"},
      {"pml=UCX btl=^vader,tcp,openib,uct osc=ucx", "TRANSPORTS=shm,ucx,tcp"},
      {"pml=ucx btl=self pml_ucx_tls=any pml_ucx_devices=any mtl=ofi", "TRANSPORTS=shm,ucx,tcp"},
      {"pml=cm", "TRANSPORTS=shm,ofi,tcp"},
      {"pml=cm mtl=psm2", "TRANSPORTS=shm,psm2,tcp"},
      {"mtl=ofi mtl_ofi_provider_include=efa,tcp", "OFI_PROVIDER=efa; TRANSPORTS=shm,ofi,tcp"},
      {"pml=ob1 mtl=psm2", ""},
      {"pml=^cm mtl=psm2", ""},
  });
}

TEST(ForeignTransports, ANetworkIsLeftOutOnlyIfEveryWayToItIs) {
  expect_settings({
      {"btl=^openib", "RDMA=ucx"},
      {"btl=^openib,uct,usnic,ofi", "RDMA=ucx"},
      {"btl=^openib,tcp", "RDMA=ucx; TRANSPORTS=^tcp"},
      {"btl=^vader,tcp,openib", "RDMA=ucx"},
      {"btl=^openib pml=ob1", "TRANSPORTS=^ucx,verbs"},
      {"btl=^openib,uct pml=^ucx", "TRANSPORTS=^ucx,verbs"},
      {"pml=^ucx", "TRANSPORTS=^ucx"},
      {"pml=^cm", ""},
      {"pml=ob1", ""},
      {"btl=^ofi", ""},
      {"mtl=^ofi", ""},
      {"btl=^ofi mtl=^ofi", "TRANSPORTS=^efa,cxi"},
      {"btl=^ofi pml=ob1", "TRANSPORTS=^efa,cxi,opx"},
      {"btl=^smcuda", ""},
      {"btl=^vader,smcuda", "TRANSPORTS=^shm"},
      {"osc=^ucx,rdma", ""},
  });
}

TEST(ForeignTransports, IntelsFabricsHold) {
  expect_settings({
      {"I_MPI_FABRICS=shm", ""},
      {"I_MPI_FABRICS=shm I_MPI_FALLBACK=0", "TRANSPORTS=shm"},
      {"I_MPI_FABRICS=shm:DAPL", "TRANSPORTS=shm,verbs,tcp"},
      {"I_MPI_FABRICS=shm:ofa I_MPI_FALLBACK=disable", "TRANSPORTS=shm,verbs"},
      {"I_MPI_FABRICS_LIST=ofa,dapl,tcp,tmi I_MPI_FALLBACK_DEVICE=0", "TRANSPORTS=shm,verbs,tcp,ofi"},
      {"I_MPI_FALLBACK=0 I_MPI_FALLBACK_DEVICE=0", ""},
      {"I_MPI_FABRICS=shm:ofi FI_PROVIDER=mlx", "RDMA=ucx; TRANSPORTS=shm,ucx,tcp"},
      {"I_MPI_OFI_PROVIDER=mlx", "OFI_PROVIDER=mlx; RDMA=ucx"},
      {"I_MPI_FABRICS=shm:ofi I_MPI_SHM=off", "TRANSPORTS=ofi,tcp"},
      {"I_MPI_SHM=skx_avx2", ""},
  });
}

TEST(ForeignTransports, MpichsNetmodsHold) {
  expect_settings({
      {"MPIR_CVAR_CH4_NETMOD=ucx", "TRANSPORTS=shm,ucx,tcp"},
      {"MPICH_NEMESIS_NETMOD=tcp", "TRANSPORTS=shm,tcp"},
      {"MPIR_CVAR_CH4_NETMOD=ofi MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_OFI_USE_PROVIDER=cxi",
       "OFI_PROVIDER=cxi; TRANSPORTS=ofi,tcp"},
      {"MPICH_NO_LOCAL=true", "TRANSPORTS=^shm"},
      {"MPICH_NO_LOCAL=1 pml=^ucx", "TRANSPORTS=^shm,ucx"},
      {"MPIR_CVAR_NOLOCAL=0", ""},
      {"MPIR_CVAR_NOLOCAL=2", "MPIR_CVAR_NOLOCAL is ignored, since '2' is not 0 or 1"},
  });
}

TEST(ForeignTransports, InterfacesHold) {
  expect_settings({
      {"btl_tcp_if_include=eth0,10.1.0.0/16", "TCP_INTERFACES=eth0,10.1.0.0/16"},
      {"btl_tcp_if_exclude=lo,docker0", "TCP_INTERFACES=^lo,docker0"},
      {"HYDRA_IFACE=eth9", "TCP_INTERFACES=eth9"},
      {"I_MPI_TCP_NETMASK=10.1.0.0/16", "TCP_INTERFACES=10.1.0.0/16"},
      {"HYDRA_IFACE=eth9 I_MPI_HYDRA_IFACE=ib0",
       "TCP_INTERFACES=ib0; HYDRA_IFACE is ignored, since I_MPI_HYDRA_IFACE is set"},
      {"I_MPI_TCP_NETMASK=ib",
       "I_MPI_TCP_NETMASK is ignored, since 'ib' is not an interface's name or a CIDR range"},
      {"HYDRA_IFACE=10.0.0.0/99",
       "HYDRA_IFACE is ignored, since '10.0.0.0/99' is not an interface's name or a CIDR range"},
  });
}

TEST(ForeignTransports, PortsGiveOneRange) {
  expect_settings({
      {"MPIEXEC_PORT_RANGE=50000:50100", "TCP_PORTS=50000:50100"},
      {"MPIR_CVAR_CH3_PORT_RANGE=50000:50100 MPIEXEC_PORTRANGE=40000:60000", "TCP_PORTS=50000:50100"},
      {"btl_tcp_port_min_v4=50000 btl_tcp_port_range_v4=100", "TCP_PORTS=50000-50099"},
      {"btl_tcp_port_min_v4=50000", "TCP_PORTS=50000-65535"},
      {"btl_tcp_port_range_v4=10", "TCP_PORTS=1024-1033"},
      {"PRTE_MCA_prte_dynamic_ipv4_ports=7000,5005-5009,5000-5004", "TCP_PORTS=5000-5009"},
      {"MPICH_PORT_RANGE=0:0 oob_tcp_dynamic_ipv4_ports=-1", ""},
      {"MPICH_PORT_RANGE=5:6 I_MPI_PORT_RANGE=7:8",
       "TCP_PORTS=7:8; MPICH_PORT_RANGE is ignored, since I_MPI_PORT_RANGE is set"},
      {"MPICH_PORT_RANGE=5:6 PLAIT_TCP_PORTS=7",
       "TCP_PORTS=7; MPICH_PORT_RANGE is ignored, since PLAIT_TCP_PORTS is already '7'"},
      {"btl_tcp_port_min_v4=6000 btl_tcp_port_range_v4=10 oob_tcp_dynamic_ipv4_ports=5000-5099",
       "TCP_PORTS=6000-6009; OMPI_MCA_oob_tcp_dynamic_ipv4_ports is ignored: mpirun and the ranks share one "
       "range, "
       "PLAIT_TCP_PORTS=6000-6009, which OMPI_MCA_btl_tcp_port_min_v4 has set"},
  });
}

TEST(ForeignTransports, NoValueThatWasIgnoredIsAnError) {
  for (const ForeignVariable& variable : foreign_transport_variables()) {
    for (const std::string& name : full_variable_names(variable.names)) {
      if (name.starts_with("I_MPI_FALLBACK")) continue;
      for (const char* value : {"many", "^", ",", "0", "-5", "9:1", "70000", "99999999999", "1/"}) {
        EXPECT_THAT(transport_settings(name + '=' + value),
                    testing::Not(HasSubstr("; " + name + " has no meaning")));
      }
    }
  }
  EXPECT_EQ(transport_settings("MPICH_PORT_RANGE=9:1"),
            "MPICH_PORT_RANGE is ignored, since '9:1' is not a range of ports such as 50000:50999");
}

}  // namespace
}  // namespace plait
