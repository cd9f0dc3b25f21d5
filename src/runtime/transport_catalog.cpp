#include "runtime/transport_catalog.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/plugins.hpp"
#include "transports/shm/shm.hpp"
#include "transports/tcp/tcp.hpp"

namespace plait {
namespace {

using Plugins = std::map<std::string, std::string>;

// The ofi plug-in under other names, one for each of these providers.
constexpr std::pair<std::string_view, std::string_view> ofi_aliases[] = {
    {"verbs", "InfiniBand, RoCE and iWARP, through libfabric"},
    {"efa", "Amazon's EFA, through libfabric; never run on the hardware"},
    {"opx", "Omni-Path, through libfabric's opx, or else its psm2; never run on the hardware"},
    {"psm2", "Omni-Path, through libfabric's psm2; never run on the hardware"},
    {"cxi", "Slingshot, through libfabric; never run on the hardware"}};

// A third party's plug-in keeps its name.
std::string plugin_of(const std::string& name, const Plugins& plugins) {
  const bool is_alias =
      std::ranges::any_of(ofi_aliases, [&](const auto& alias) { return alias.first == name; });
  return is_alias && !plugins.contains(name) ? "ofi" : name;
}

bool is_among(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

constexpr const char* rdma_device_folder = "/sys/class/infiniband";

bool has_rdma_device() { return !files_in(rdma_device_folder).empty(); }

// udev may rename a device, as from efa_0 to rdmap16s27.
bool has_driver(const std::filesystem::path& device, const std::string& driver) {
  std::error_code no_link;
  return device.filename().string().starts_with(driver + '_') ||
         std::filesystem::read_symlink(device / "device/driver", no_link).filename() == driver;
}

// The fabrics that this host has devices and plug-ins for, best first.
std::vector<std::string> fabrics_here(const Settings& settings, const std::vector<std::string>& left_out) {
  const std::vector<std::string> devices = files_in(rdma_device_folder);
  const auto is_driven = [&](const std::string& driver) {
    return std::ranges::any_of(devices,
                               [&](const std::string& device) { return has_driver(device, driver); });
  };
  std::vector<std::string> names;
  if (!files_in("/sys/class/cxi").empty()) names.emplace_back("cxi");
  if (is_driven("efa")) names.emplace_back("efa");
  if (is_driven("hfi1")) names.emplace_back("opx");
  if (names.empty() && devices.empty()) return {};

  const Plugins plugins = find_plugins(settings.plugin_path);
  const bool takes_ucx = plugins.contains("ucx") &&
                         (!plugins.contains("ofi") || (settings.rdma == "ucx" && !is_among(left_out, "ucx")));
  if (!devices.empty()) names.emplace_back(takes_ucx ? "ucx" : "verbs");
  std::erase_if(names, [&](const std::string& name) {
    const std::string plugin = plugin_of(name, plugins);
    return !plugins.contains(plugin) || is_among(left_out, name) || is_among(left_out, plugin);
  });
  return names;
}

void check_known(const std::string& name, const std::vector<TransportListing>& listings) {
  std::vector<std::string> names;
  names.reserve(listings.size());
  for (const TransportListing& listing : listings) names.push_back(listing.name);
  if (std::find(names.begin(), names.end(), name) != names.end()) return;
  fail(ErrorClass::arg,
       "PLAIT_TRANSPORTS names '{}', but the transports are {}; did you mean {}? A plug-in must be in a "
       "folder of PLAIT_PLUGIN_PATH",
       name, join(names, ", "), nearest(name, names));
}

std::vector<std::string> default_transports(const Settings& settings,
                                            const std::vector<std::string>& left_out, bool may_span_hosts) {
  std::vector<std::string> chosen;
  if (may_span_hosts || is_among(left_out, "shm")) chosen = fabrics_here(settings, left_out);
  if (!is_among(left_out, "shm")) chosen.insert(chosen.begin(), "shm");
  if (!is_among(left_out, "tcp")) chosen.emplace_back("tcp");
  return chosen;
}

// A list that would fall back to TCP only for want of a plug-in, as after `--mca pml ucx`, tries the host's
// own fabrics first.
void add_stand_ins(const Settings& settings, std::vector<std::string>& names) {
  const Plugins plugins = find_plugins(settings.plugin_path);
  const auto tcp = std::ranges::find(names, "tcp");
  const auto is_missing = [&](const std::string& name) {
    return name != "shm" && !plugins.contains(plugin_of(name, plugins));
  };
  if (tcp == names.end() || std::none_of(names.begin(), tcp, is_missing)) return;
  const std::vector<std::string> stand_ins = fabrics_here(settings, names);
  names.insert(tcp, stand_ins.begin(), stand_ins.end());
}

}  // namespace

std::vector<TransportListing> list_transports(const Settings& settings) {
  const Plugins plugins = find_plugins(settings.plugin_path);
  const auto file_of = [&](const std::string& name) {
    return plugins.contains(name) ? plugins.at(name) : "";
  };
  std::vector<TransportListing> listings{
      {"shm", "shared memory, inside a host", "built in"},
      {"tcp", "TCP, over every interface that reaches the peer", "built in"},
      {"ofi", "any libfabric provider", file_of("ofi")},
      {"ucx", "UCX", file_of("ucx")},
  };
  for (const auto& [name, description] : ofi_aliases) {
    if (!plugins.contains(std::string(name)))
      listings.push_back({std::string(name), std::string(description), file_of("ofi")});
  }
  for (const auto& [name, file] : plugins) {
    if (name != "ofi" && name != "ucx") listings.push_back({name, "a plug-in", file});
  }
  return listings;
}

std::vector<std::string> choose_transports(const Settings& settings, bool may_span_hosts) {
  if (settings.transports.empty()) return default_transports(settings, {}, may_span_hosts);
  const bool excludes = settings.transports.front().starts_with('^');
  const std::vector<TransportListing> listings = list_transports(settings);
  std::vector<std::string> names;
  for (const std::string& word : settings.transports) {
    if (word.starts_with('^') && !excludes) {
      fail(ErrorClass::arg, "PLAIT_TRANSPORTS must either list transports (shm,tcp) or exclude them (^shm)");
    }
    std::string name = lower_case(trim(word.substr(word.starts_with('^') ? 1 : 0)));
    check_known(name, listings);
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(std::move(name));
  }
  if (excludes) return default_transports(settings, names, may_span_hosts);
  if (may_span_hosts) add_stand_ins(settings, names);
  return names;
}

std::unique_ptr<Transport> create_transport(const std::string& name, TransportHost& host,
                                            const Settings& settings, PeerWatch watch) {
  if (name == "shm" && watch == PeerWatch::by_transport) return make_watchful_shm_transport(host, settings);
  if (name == "shm") return make_shm_transport(host, settings);
  if (name == "tcp") return make_tcp_transport(host, settings);
  if (name == "verbs" && !has_rdma_device()) fail("this host has no RDMA device in {}", rdma_device_folder);
  const auto plugins = find_plugins(settings.plugin_path);
  const auto plugin = plugins.find(plugin_of(name, plugins));
  if (plugin == plugins.end()) {
    fail("libplait_{}.so is not installed; build Plait where that library's headers are",
         plugin_of(name, plugins));
  }
  return create_from_plugin(plugin->second, host, name);
}

}  // namespace plait
