#include "base/foreign_transports.hpp"

namespace plait {
namespace {

constexpr Synonym transport_synonyms[] = {
    {"shm", "shm"},      {"sm", "shm"},    {"vader", "shm"},  {"smcuda", "shm"}, {"tcp", "tcp"},
    {"openib", "verbs"}, {"ofa", "verbs"}, {"dapl", "verbs"}, {"ofi", "ofi"},    {"tmi", "ofi"},
    {"cm", "ofi"},       {"ucx", "ucx"},   {"uct", "ucx"}};

// Open MPI without one of these still has shared memory, or UCX.
bool is_side_door(std::string_view btl) { return btl == "smcuda" || btl == "uct"; }

std::vector<std::string> transports_in(ForeignReader& reader, const Foreign& foreign) {
  std::vector<std::string> names;
  for (const std::string& word : split(foreign.value, "^,:")) {
    if (foreign.value.starts_with('^') && is_side_door(lower_case(word))) continue;
    if (const auto transport = translate(transport_synonyms, word)) {
      ForeignReader::add_once(names, *transport);
    } else if (lower_case(word) != "self" && lower_case(word) != "ob1") {
      reader.note_ignored(foreign, word);
    }
  }
  return names;
}

// Open MPI picks a messaging layer (pml) first. Only its default one, ob1, goes on to use the btl list.
void map_open_mpi_transports(ForeignReader& reader) {
  std::vector<std::string> excluded;
  std::optional<Foreign> excluder;
  for (const char* name : {"OMPI_MCA_pml", "OMPI_MCA_btl"}) {
    const auto foreign = reader.take(name);
    if (!foreign) continue;
    const std::vector<std::string> names = transports_in(reader, *foreign);
    if (names.empty()) continue;
    if (!foreign->value.starts_with('^')) {
      reader.put(*foreign, "PLAIT_TRANSPORTS", join(names, ","));
      reader.take("OMPI_MCA_btl");
      return;
    }
    for (const std::string& transport : names) ForeignReader::add_once(excluded, transport);
    excluder = foreign;
  }
  if (excluder) reader.put(*excluder, "PLAIT_TRANSPORTS", "^" + join(excluded, ","));
}

void map_intel_fabrics(ForeignReader& reader) {
  const auto fallback = reader.switch_value("I_MPI_FALLBACK");
  const bool fall_back = fallback.value_or(reader.switch_value("I_MPI_FALLBACK_DEVICE").value_or(true));
  for (const std::string_view name : {"I_MPI_FABRICS", "I_MPI_FABRICS_LIST"}) {
    const auto foreign = reader.take(name);
    if (!foreign) continue;
    std::vector<std::string> names = transports_in(reader, *foreign);
    if (names.empty()) continue;
    if (fall_back && names != std::vector<std::string>{"shm"}) ForeignReader::add_once(names, "tcp");
    // The list names the fabrics between hosts only.
    if (name.ends_with("LIST") && std::ranges::count(names, "shm") == 0) names.insert(names.begin(), "shm");
    reader.put(*foreign, "PLAIT_TRANSPORTS", join(names, ","));
  }
}

void map_interfaces(ForeignReader& reader) {
  if (const auto used = reader.take("OMPI_MCA_btl_tcp_if_include"))
    reader.put(*used, "PLAIT_TCP_INTERFACES", used->value);
  if (const auto shunned = reader.take("OMPI_MCA_btl_tcp_if_exclude")) {
    reader.put(*shunned, "PLAIT_TCP_INTERFACES", "^" + shunned->value);
  }
}

constexpr ForeignVariable transport_variables[] = {
    {"btl pml I_MPI_FABRICS I_MPI_FABRICS_LIST", "Sets PLAIT_TRANSPORTS."},
    {"I_MPI_FALLBACK I_MPI_FALLBACK_DEVICE", "Unless it is off, tcp is added to Intel's fabrics."},
    {"btl_tcp_if_include btl_tcp_if_exclude", "Sets PLAIT_TCP_INTERFACES."},
};

}  // namespace

std::span<const ForeignVariable> foreign_transport_variables() { return transport_variables; }

void map_foreign_transports(ForeignReader& reader) {
  map_open_mpi_transports(reader);
  map_intel_fabrics(reader);
  map_interfaces(reader);
}

}  // namespace plait
