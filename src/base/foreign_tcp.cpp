// Other libraries' choice of interfaces and ports for TCP.
#include "base/foreign_network.hpp"
#include "base/network.hpp"

namespace plait {
namespace {

constexpr int highest_port = 65535;

struct ForeignPorts {
  Foreign origin;
  int first;
  int last;
};

bool names_interfaces(const std::string& value) {
  try {
    filter_interfaces({}, split(value, ","));
  } catch (const Error&) {
    return false;
  }
  // I_MPI_TCP_NETMASK has these words for whole kinds of interface.
  return lower_case(value) != "ib" && lower_case(value) != "eth";
}

std::optional<int> port_number_in(ForeignReader& reader, const std::optional<Foreign>& foreign,
                                  int otherwise) {
  const auto number = foreign ? parse_number<int>(foreign->value) : otherwise;
  if (number > 0 && number <= highest_port) return number;
  note_unreadable(reader, *foreign, "a number from 1 to 65535");
  return std::nullopt;
}

void add_btl_ports(ForeignReader& reader, std::string_view version, std::vector<ForeignPorts>& ranges) {
  const auto least = take_first(reader, fmt::format("btl_tcp_port_min_{}", version));
  const auto width = take_first(reader, fmt::format("btl_tcp_port_range_{}", version));
  if (!least && !width) return;
  const auto first = port_number_in(reader, least, 1024);
  const auto count = port_number_in(reader, width, highest_port);
  if (first && count)
    ranges.push_back({least ? *least : *width, *first, std::min(*first + *count - 1, highest_port)});
}

// The widest run of ports in a list such as `5000-5009,5010,6000:6001`.
std::optional<ForeignPorts> widest_run(const Foreign& foreign) {
  std::set<std::pair<int, int>> parts;
  for (const std::string& part : split(foreign.value, ",")) {
    const std::size_t dash = part.find_first_of("-:");
    const int first = parse_number<int>(trim(part.substr(0, dash))).value_or(0);
    const int last = dash == part.npos ? first : parse_number<int>(trim(part.substr(dash + 1))).value_or(0);
    if (first <= 0 || last < first || last > highest_port) return std::nullopt;
    parts.emplace(first, last);
  }
  std::optional<ForeignPorts> widest;
  ForeignPorts run{foreign, -1, -1};
  for (const auto& [first, last] : parts) {
    if (first > run.last + 1) run.first = first;
    run.last = std::max(run.last, last);
    if (!widest || run.last - run.first > widest->last - widest->first) widest = run;
  }
  return widest;
}

void add_listed_ports(ForeignReader& reader, std::string_view names, std::vector<ForeignPorts>& ranges) {
  for (const Foreign& foreign : take_each(reader, names)) {
    if (const auto run = widest_run(foreign)) {
      ranges.push_back(*run);
    } else if (foreign.value != "0:0" && foreign.value != "-1") {  // any port, in MPICH and in Open MPI
      note_unreadable(reader, foreign, "a range of ports such as 50000:50999");
    }
  }
}

}  // namespace

void map_foreign_interfaces(ForeignReader& reader) {
  if (const auto used = take_first(reader, "btl_tcp_if_include"))
    reader.put(*used, "PLAIT_TCP_INTERFACES", used->value);
  if (const auto shunned = take_first(reader, "btl_tcp_if_exclude"))
    reader.put(*shunned, "PLAIT_TCP_INTERFACES", "^" + shunned->value);
  for (const Foreign& foreign : take_each(reader, foreign_names::interfaces)) {
    if (names_interfaces(foreign.value)) {
      put_unless(reader, "I_MPI_HYDRA_IFACE", foreign, "PLAIT_TCP_INTERFACES", foreign.value);
    } else {
      note_unreadable(reader, foreign, "an interface's name or a CIDR range");
    }
  }
}

// Plait has one range for both launcher and ranks. The ranks' comes first, since it has a port for each rank.
void map_foreign_ports(ForeignReader& reader) {
  std::vector<ForeignPorts> ranges;
  for (const std::string_view version : {"v4", "v6"}) add_btl_ports(reader, version, ranges);
  add_listed_ports(reader, foreign_names::rank_ports, ranges);
  add_listed_ports(reader, foreign_names::launcher_ports, ranges);
  if (ranges.empty()) return;

  const ForeignPorts& chosen = ranges.front();
  const char separator =
      chosen.origin.value.find(':') != std::string::npos ? ':' : '-';  // as the user wrote it
  const std::string text = fmt::format("{}{}{}", chosen.first, separator, chosen.last);
  put_unless(reader, "I_MPI_PORT_RANGE", chosen.origin, "PLAIT_TCP_PORTS", text);
  if (const auto ports = reader.take("PLAIT_TCP_PORTS"); !ports || ports->value != text) return;
  if (!reader.take(ports_origin_variable))
    reader.put(chosen.origin, ports_origin_variable, chosen.origin.name);
  for (const ForeignPorts& other : ranges) {
    if (other.first <= chosen.first && chosen.last <= other.last) continue;
    reader.note(fmt::format(
        "{} is ignored: mpirun and the ranks share one range, PLAIT_TCP_PORTS={}, which {} has set",
        other.origin.name, text, chosen.origin.name));
  }
}

}  // namespace plait
