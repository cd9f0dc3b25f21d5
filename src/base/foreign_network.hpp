#pragma once

// The parts of map_foreign_transports.

#include "base/foreign_reader.hpp"
#include "base/foreign_variables.hpp"

namespace plait {

// Variables that mean the same, in the form of ForeignVariable::names.
namespace foreign_names {

inline constexpr std::string_view netmod =
    "MPIR_CVAR_CH4_NETMOD MPICH_CH4_NETMOD MPIR_CVAR_NEMESIS_NETMOD MPICH_NEMESIS_NETMOD";
inline constexpr std::string_view no_local =
    "MPIR_CVAR_NOLOCAL MPIR_CVAR_NO_LOCAL MPIR_CVAR_CH3_NOLOCAL MPICH_NOLOCAL MPICH_NO_LOCAL";
inline constexpr std::string_view provider =
    "mtl_ofi_provider_include btl_ofi_provider_include opal_common_ofi_provider_include "
    "MPIR_CVAR_OFI_USE_PROVIDER MPICH_OFI_USE_PROVIDER";
inline constexpr std::string_view needless =
    "osc btl_openib_allow_ib pml_ucx_tls pml_ucx_devices opal_common_ucx_tls opal_common_ucx_devices";
inline constexpr std::string_view interfaces =
    "I_MPI_TCP_NETMASK MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE MPIR_CVAR_NETWORK_IFACE "
    "MPICH_NEMESIS_TCP_NETWORK_IFACE MPICH_NETWORK_IFACE HYDRA_IFACE";
inline constexpr std::string_view rank_ports =
    "MPIR_CVAR_CH3_PORT_RANGE MPIR_CVAR_PORT_RANGE MPIR_CVAR_PORTRANGE MPIR_PARAM_CH3_PORT_RANGE "
    "MPIR_PARAM_PORT_RANGE MPIR_PARAM_PORTRANGE MPICH_CH3_PORT_RANGE MPICH_PORT_RANGE MPICH_PORTRANGE";
inline constexpr std::string_view launcher_ports =
    "MPIEXEC_PORT_RANGE MPIEXEC_PORTRANGE oob_tcp_dynamic_ipv4_ports prte_dynamic_ipv4_ports "
    "oob_tcp_dynamic_ipv6_ports prte_dynamic_ipv6_ports oob_tcp_static_ipv4_ports prte_static_ipv4_ports "
    "oob_tcp_static_ipv6_ports prte_static_ipv6_ports";

}  // namespace foreign_names

// Those of `names` that are set, in order.
inline std::vector<Foreign> take_each(ForeignReader& reader, std::string_view names) {
  std::vector<Foreign> found;
  for (const std::string& name : full_variable_names(names)) {
    if (auto foreign = reader.take(name)) found.push_back(*std::move(foreign));
  }
  return found;
}

inline std::optional<Foreign> take_first(ForeignReader& reader, std::string_view names) {
  std::vector<Foreign> found = take_each(reader, names);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

// As ForeignReader::put, but it yields to `rival`, a variable that is mapped later.
inline void put_unless(ForeignReader& reader, std::string_view rival, const Foreign& foreign,
                       std::string_view setting, const std::string& value) {
  const auto winner = reader.take(rival);
  if (!winner) {
    reader.put(foreign, setting, value);
  } else if (winner->value != foreign.value) {
    reader.note(fmt::format("{} is ignored, since {} is set", foreign.name, rival));
  }
}

inline void note_unreadable(ForeignReader& reader, const Foreign& foreign, std::string_view wanted) {
  reader.note(fmt::format("{} is ignored, since '{}' is not {}", foreign.name, foreign.value, wanted));
}

void map_foreign_fabrics(ForeignReader& reader);
void map_foreign_interfaces(ForeignReader& reader);
void map_foreign_ports(ForeignReader& reader);

}  // namespace plait
