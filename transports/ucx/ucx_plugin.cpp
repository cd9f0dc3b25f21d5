// The transport `ucx`: chooses devices among those that the user's UCX_* settings allow.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "transports/fabric/hardware.hpp"
#include "transports/ucx/ucx.hpp"

namespace plait::fabric {
namespace {

constexpr std::string_view shared_memory_device = "memory";
constexpr std::size_t rdma_message_size = 8192;     // one of UCX's segments
constexpr std::size_t socket_message_size = 65664;  // 64 KiB and the headers
constexpr const char* segment_variable = "UCX_TCP_RX_SEG_SIZE";
constexpr const char* socket_segment_size = "262272";  // 256 KiB and the headers

UcxHandle<ucp_context> make_context(const TransportHost& host, const std::string& device = {}) {
  const std::string_view subject = device.empty() ? "this host" : std::string_view(device);
  ucp_config_t* read = nullptr;
  check_ucx(ucp_config_read(nullptr, nullptr, &read), "ucp_config_read", subject);
  const UcxHandle<ucp_config_t> config(read);
  if (!device.empty() && device != shared_memory_device) {
    check_ucx(ucp_config_modify(read, "NET_DEVICES", device.c_str()), "ucp_config_modify", subject);
    check_ucx(ucp_config_modify(read, "SHM_DEVICES", ""), "ucp_config_modify", subject);
  }
  // A rendezvous gains nothing over TCP: every message's receive is posted already.
  if (is_interface(device) && std::getenv("UCX_RNDV_THRESH") == nullptr)
    check_ucx(ucp_config_modify(read, "RNDV_THRESH", "inf"), "ucp_config_modify", subject);
  // From the number of peers, UCX chooses between transports that are quickest and those that scale.
  const ucp_params_t parameters{.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
                                .features = UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP,
                                .estimated_num_eps = static_cast<std::size_t>(host.size())};
  ucp_context_h context = nullptr;
  check_ucx(ucp_init(&parameters, read, &context), "ucp_init", subject);
  return UcxHandle<ucp_context>(context);
}

// Every rank would print the same warnings, such as for a misspelt device.
UcxHandle<ucp_context> make_context_for_all_devices(TransportHost& host) {
  const UcxWarnings warnings;
  try {
    UcxHandle<ucp_context> context = make_context(host);
    if (host.rank() == 0 && !warnings.lines.empty()) host.warn("UCX says: " + join(warnings.lines, "; "));
    return context;
  } catch (const Shortage&) {
    throw;
  } catch (const Error& error) {
    fail("{}{}{}", error.what(), warnings.lines.empty() ? "" : "; ", join(warnings.lines, "; "));
  }
}

// UCP tells which devices it has chosen only in print, on lines such as "#  resource 1 : ... -- tcp/eth0".
std::vector<std::string> allowed_devices(TransportHost& host) {
  const UcxHandle<ucp_context> context = make_context_for_all_devices(host);
  char* printed = nullptr;
  std::size_t size = 0;
  FILE* const stream = open_memstream(&printed, &size);
  if (stream == nullptr) fail_with_errno("list UCX's devices");
  ucp_context_print_info(context.get(), stream);
  std::fclose(stream);
  const std::vector<std::string> lines = split({printed, size}, "\n");
  std::free(printed);

  std::vector<std::string> devices;
  for (const std::string& line : lines) {
    if (line.find(" resource ") == line.npos) continue;
    const std::vector<std::string> names = split(line.substr(line.rfind(' ')), "/");
    if (names.size() != 2 || names[0] == "self" || std::count(devices.begin(), devices.end(), names[1]) > 0)
      continue;
    if (is_rdma_device(names[1]) || names[0] == "tcp" || names[1] == shared_memory_device)
      devices.push_back(names[1]);
  }
  return devices;
}

// Only the best kind is used: an RDMA port and its IP interface are one wire.
std::vector<std::string> best_devices(TransportHost& host) {
  const auto rating = [](const std::string& device) {
    return is_rdma_device(device) ? 3 : device == shared_memory_device ? 0 : device == "lo" ? 1 : 2;
  };
  std::vector<std::string> devices = allowed_devices(host);
  if (devices.empty())
    fail("UCX finds no device that UCX_TLS and UCX_NET_DEVICES allow; `ucx_info -d` lists what it has");
  int best = 0;
  for (const std::string& device : devices) best = std::max(best, rating(device));
  std::erase_if(devices, [&](const std::string& device) { return rating(device) < best; });
  return devices;
}

// The user's own values win.
void set_ucx_defaults(const std::string& device) {
  // On Soft-RoCE this check makes UCX drop the packets with which it connects.
  if (is_soft_roce_device(device)) setenv("UCX_UD_VERBS_ETH_DGID_CHECK", "n", 0);
  // Rails send their own pings. With its keep-alive, UCX 1.13 aborts on dropping a half-made connection.
  setenv("UCX_KEEPALIVE_INTERVAL", "inf", 0);
  // By default UCX would block in connect, for minutes behind a firewall.
  if (is_interface(device)) setenv("UCX_TCP_CONN_NB", "y", 0);
  // Each segment of a chunk is a system call. UCX would put a chunk in one piece only on connections that do
  // not report their failure, and those cannot be closed in mid-transfer.
  if (is_interface(device)) setenv(segment_variable, socket_segment_size, 0);
  // Without it UCX refuses shared memory to connections that report their failure.
  if (device == shared_memory_device) setenv("UCX_MM_ERROR_HANDLING", "y", 0);
}

// UCX does not check that a peer's segments fit its own buffers.
std::string protocol_of(const std::string& device) {
  const char* const segment_size = is_interface(device) ? std::getenv(segment_variable) : nullptr;
  return segment_size != nullptr ? fmt::format("ucx with {}={}", segment_variable, segment_size) : "ucx";
}

std::unique_ptr<Device> open_ucx_device(TransportHost& host, const std::string& name) {
  set_ucx_defaults(name);
  const bool rdma = is_rdma_device(name);
  // UCX locks its large pools only when it connects, and tries for ever if it cannot.
  if (rdma && low_locked_memory()) fail("UCX cannot lock its buffers on {}", name);
  return std::make_unique<UcxDevice>(
      host, make_context(host, name),
      Device::Traits{.name = name,
                     .protocol = protocol_of(name),
                     .max_message = rdma ? rdma_message_size : socket_message_size,
                     .max_transfer = SIZE_MAX,
                     .locks_memory = rdma,
                     .host_only = name == "lo" || name == shared_memory_device,
                     .pays_per_message = is_interface(name)});
}

std::unique_ptr<Transport> create_ucx(TransportHost& host, std::string_view /*name*/) {
  capture_ucx_errors();
  return make_fabric_transport(host, [&] {
    std::vector<DeviceOpener> devices;
    for (const std::string& name : best_devices(host))
      devices.emplace_back([&host, name] { return open_ucx_device(host, name); });
    return devices;
  });
}

}  // namespace
}  // namespace plait::fabric

PLAIT_TRANSPORT_PLUGIN(plait::fabric::create_ucx);
