// Other libraries' choice of fabrics. A job loses its RDMA or its shared memory only if the choice asks for
// that.
#include "base/foreign_network.hpp"

namespace plait {
namespace {

// An empty name needs no transport.
constexpr Synonym pml_synonyms[] = {{"ucx", "ucx"}, {"cm", "ofi"}, {"yalla", "ucx"}, {"ob1", ""}};
constexpr Synonym mtl_synonyms[] = {{"ofi", "ofi"}, {"psm2", "psm2"}, {"psm", "verbs"}, {"mxm", "ucx"}};
constexpr Synonym fabric_synonyms[] = {
    {"shm", "shm"}, {"sm", "shm"},       {"vader", "shm"}, {"smcuda", "shm"},
    {"tcp", "tcp"}, {"openib", "verbs"}, {"ofa", "verbs"}, {"dapl", "verbs"},
    {"ofi", "ofi"}, {"tmi", "ofi"},      {"cm", "ofi"},    {"ucx", "ucx"},
    {"uct", "ucx"}, {"mxm", "ucx"},      {"self", ""},     {"ob1", ""}};

bool has_name(const NameList& names, std::string_view name) { return std::ranges::count(names, name) > 0; }

// One library's choice, as a value of PLAIT_TRANSPORTS.
struct FabricChoice {
  Foreign origin;
  NameList names;
  bool excludes = false;

  void leave_out_shm() {
    std::erase(names, "shm");
    excludes |= names.empty();
    if (excludes) names.insert(names.begin(), "shm");
  }
  std::string text() const { return (excludes ? "^" : "") + join(names, ","); }
};

// These layers bring shared memory of their own, and what cannot start gives way to TCP.
FabricChoice between_shm_and_tcp(const Foreign& origin, const NameList& fabrics) {
  NameList names{"shm"};
  for (const std::string& fabric : fabrics) ForeignReader::add_once(names, fabric);
  ForeignReader::add_once(names, "tcp");
  return {origin, names};
}

NameList transports_in(ForeignReader& reader, const Foreign& foreign, std::span<const Synonym> synonyms) {
  NameList names;
  for (const std::string& word : split(foreign.value, "^,:")) {
    const auto transport = translate(synonyms, word);
    if (!transport) reader.note_ignored(foreign, word);
    if (transport && !transport->empty()) ForeignReader::add_once(names, *transport);
  }
  return names;
}

// The components that one of Open MPI's frameworks may use: those listed, or after a ^ all others.
class Framework {
 public:
  Framework(ForeignReader& reader, std::string_view name, std::span<const Synonym> synonyms)
      : origin(take_first(reader, name).value_or(Foreign{})), words_(split(lower_case(origin.value), "^,:")) {
    // Leaving out what Plait does not have needs no note.
    if (is_list()) transports = transports_in(reader, origin, synonyms);
  }

  bool is_list() const { return !words_.empty() && !origin.value.starts_with('^'); }
  bool allows(std::string_view component) const { return has_name(words_, component) == is_list(); }

  Foreign origin;
  NameList transports;  // of a list

 private:
  NameList words_;
};

// Open MPI picks a messaging layer (pml) first: ucx; or cm, which uses an mtl; or ob1, which uses the btls.
class OpenMpiFabrics {
 public:
  explicit OpenMpiFabrics(ForeignReader& reader)
      : reader_(reader),
        pml_(reader, "pml", pml_synonyms),
        mtl_(reader, "mtl", mtl_synonyms),
        btl_(reader, "btl", fabric_synonyms) {}

  std::optional<FabricChoice> choose() {
    if (const NameList layers = named_layers(); !layers.empty())
      return between_shm_and_tcp(pml_.transports.empty() ? mtl_.origin : pml_.origin, layers);
    if (btl_.transports.empty()) return exclusions();
    // With no btl between hosts, the job relies on another layer.
    if (btl_.transports == NameList{"shm"} && has_other_layer()) return exclusions();
    return FabricChoice{btl_.origin, btl_.transports};
  }

 private:
  bool has_other_layer() const { return pml_.allows("ucx") || pml_.allows("cm"); }
  bool allows_mtl(std::string_view name) const { return pml_.allows("cm") && mtl_.allows(name); }
  bool btl_leaves_out(std::string_view name) const { return !btl_.is_list() && !btl_.allows(name); }

  NameList named_layers() const {
    if (pml_.transports.empty()) return pml_.allows("cm") ? mtl_.transports : NameList{};
    NameList layers;
    for (const std::string& layer : pml_.transports) {
      const NameList names = layer == "ofi" && !mtl_.transports.empty() ? mtl_.transports : NameList{layer};
      layers.insert(layers.end(), names.begin(), names.end());
    }
    return layers;
  }

  // A kind of network is left out only if every way to it is closed.
  std::optional<FabricChoice> exclusions() {
    NameList names;
    const bool leaves_out_shm = btl_leaves_out("vader") || btl_leaves_out("sm");
    const bool wants_no_btl = leaves_out_shm && btl_leaves_out("tcp") && has_other_layer();
    if (leaves_out_shm && !wants_no_btl) names.emplace_back("shm");
    if (btl_leaves_out("tcp") && !wants_no_btl) names.emplace_back("tcp");

    if (btl_leaves_out("openib") && pml_.allows("ucx")) {
      reader_.put(btl_.origin, "PLAIT_RDMA", "ucx");
    } else if (btl_leaves_out("openib")) {
      names.insert(names.end(), {"ucx", "verbs"});
    } else if (!pml_.is_list() && !pml_.allows("ucx")) {
      names.emplace_back("ucx");
    }

    if (btl_leaves_out("ofi") && !allows_mtl("ofi")) {
      names.insert(names.end(), {"efa", "cxi"});
      if (!allows_mtl("psm2")) names.emplace_back("opx");
    }
    if (names.empty()) return std::nullopt;
    return FabricChoice{btl_.origin.name.empty() ? pml_.origin : btl_.origin, names, true};
  }

  ForeignReader& reader_;
  Framework pml_;
  Framework mtl_;
  Framework btl_;
};

// Only Intel's own libfabric has this provider, which runs over UCX.
std::optional<Foreign> take_mlx_provider(ForeignReader& reader) {
  auto provider = take_first(reader, "I_MPI_OFI_PROVIDER FI_PROVIDER");
  return provider && lower_case(provider->value) == "mlx" ? provider : std::nullopt;
}

void add_intel_choices(ForeignReader& reader, std::vector<FabricChoice>& choices) {
  const auto fallback = reader.switch_value("I_MPI_FALLBACK");
  const bool fall_back = fallback.value_or(reader.switch_value("I_MPI_FALLBACK_DEVICE").value_or(true));
  const auto mlx = take_mlx_provider(reader);
  if (mlx) reader.put(*mlx, "PLAIT_RDMA", "ucx");
  for (const Foreign& foreign : take_each(reader, "I_MPI_FABRICS I_MPI_FABRICS_LIST")) {
    NameList names = transports_in(reader, foreign, fabric_synonyms);
    // Intel MPI adds its usual fabric to shm when the job has several hosts.
    if (names.empty() || (fall_back && names == NameList{"shm"})) continue;
    if (mlx) std::ranges::replace(names, std::string("ofi"), std::string("ucx"));
    if (fall_back) ForeignReader::add_once(names, "tcp");
    // The list names the fabrics between hosts only.
    if (foreign.name.ends_with("LIST") && !has_name(names, "shm")) names.insert(names.begin(), "shm");
    choices.push_back({foreign, names});
  }
}

void add_mpich_choices(ForeignReader& reader, std::vector<FabricChoice>& choices) {
  for (const Foreign& netmod : take_each(reader, foreign_names::netmod)) {
    const NameList names = transports_in(reader, netmod, fabric_synonyms);
    if (!names.empty()) choices.push_back(between_shm_and_tcp(netmod, names));
  }
}

std::optional<Foreign> take_refusal_of_shm(ForeignReader& reader) {
  std::optional<Foreign> refusal;
  // Its other values name a processor to tune for.
  if (const auto tuning = reader.take("I_MPI_SHM"); tuning && parse_switch(tuning->value) == false)
    refusal = tuning;
  for (const Foreign& no_local : take_each(reader, foreign_names::no_local)) {
    const auto on = parse_switch(no_local.value);
    if (!on) note_unreadable(reader, no_local, "0 or 1");
    if (on == true) refusal = no_local;
  }
  return refusal;
}

void map_provider(ForeignReader& reader) {
  for (const Foreign& foreign : take_each(reader, foreign_names::provider)) {
    const NameList providers = split(foreign.value, ",");
    if (!providers.empty())
      put_unless(reader, "I_MPI_OFI_PROVIDER", foreign, "PLAIT_OFI_PROVIDER", providers.front());
  }
}

}  // namespace

void map_foreign_fabrics(ForeignReader& reader) {
  std::vector<FabricChoice> choices;
  if (auto choice = OpenMpiFabrics(reader).choose()) choices.push_back(*std::move(choice));
  add_intel_choices(reader, choices);
  add_mpich_choices(reader, choices);
  if (const auto refusal = take_refusal_of_shm(reader)) {
    if (choices.empty()) choices.push_back({*refusal});
    for (FabricChoice& choice : choices) choice.leave_out_shm();
  }
  for (const FabricChoice& choice : choices) reader.put(choice.origin, "PLAIT_TRANSPORTS", choice.text());
  map_provider(reader);
  take_each(reader, foreign_names::needless);
}

}  // namespace plait
