#include "transports/fabric/hardware.hpp"

#include <fmt/core.h>
#include <hwloc.h>
#include <hwloc/linux.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "base/text.hpp"

namespace plait::fabric {
namespace {

std::string first_line_of(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::string rdma_folder(std::string_view device) {
  return fmt::format("/sys/class/infiniband/{}", device.substr(0, device.find(':')));
}

std::string rdma_port_folder(std::string_view device) {
  const std::size_t colon = device.find(':');
  const std::string_view port = colon == device.npos ? "1" : device.substr(colon + 1);
  return fmt::format("{}/ports/{}", rdma_folder(device), port);
}

std::string rdma_port_attribute(std::string_view device, std::string_view attribute) {
  return first_line_of(fmt::format("{}/{}", rdma_port_folder(device), attribute));
}

std::string interface_folder(std::string_view device) { return fmt::format("/sys/class/net/{}", device); }

// An IPoIB interface's hardware address ends in its port's GUID. A RoCE port lists its interfaces.
bool serves_interface(std::string_view port, std::string_view interface) {
  if (link_layer_of(port) == "InfiniBand") {
    const auto digits = [](std::string_view text) { return join(split(text, ":"), ""); };
    const std::string gid = digits(rdma_port_attribute(port, "gids/0"));
    const std::string guid = gid.substr(gid.size() / 2);
    return !guid.empty() && digits(first_line_of(interface_folder(interface) + "/address")).ends_with(guid);
  }
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(rdma_port_folder(port) + "/gid_attrs/ndevs", unreadable)) {
    if (first_line_of(entry.path()) == interface) return true;
  }
  return false;
}

std::string subnet_text(const InterfaceAddress& address) {
  IpAddress subnet = address.ip;
  for (int bit = address.prefix + (subnet.is_v4() ? 96 : 0); bit < 128; ++bit) {
    subnet.octets[bit / 8] &= ~(0x80 >> bit % 8);
  }
  return subnet.text();
}

bool may_lock_any_amount() {
  // The capability counts only outside a user namespace, where all user ids are mapped.
  if (!first_line_of("/proc/self/uid_map").ends_with("4294967295")) return false;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct capabilities[2]{};
  return syscall(SYS_capget, &header, capabilities) == 0 &&
         (capabilities[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0;
}

}  // namespace

bool is_interface(std::string_view device) {
  return !first_line_of(interface_folder(device) + "/operstate").empty();
}

bool is_rdma_device(std::string_view device) { return !link_layer_of(device).empty(); }

bool is_soft_roce_device(std::string_view device) {
  return first_line_of(rdma_folder(device) + "/node_desc") == "rxe";
}

bool is_device_down(std::string_view device) {
  const std::string rdma_state = rdma_port_attribute(device, "state");
  if (!rdma_state.empty()) return rdma_state.find("ACTIVE") == rdma_state.npos;
  return first_line_of(interface_folder(device) + "/operstate").ends_with("down");
}

bool is_device_far(std::string_view device) {
  const std::string folder = is_rdma_device(device) ? rdma_folder(device) : interface_folder(device);
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> near(hwloc_bitmap_alloc(),
                                                                           hwloc_bitmap_free);
  cpu_set_t allowed;
  if (hwloc_linux_read_path_as_cpumask((folder + "/device/local_cpus").c_str(), near.get()) != 0 ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return false;
  }
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed) && hwloc_bitmap_isset(near.get(), cpu) != 0) return false;
  }
  return true;
}

std::string link_layer_of(std::string_view device) { return rdma_port_attribute(device, "link_layer"); }

std::string port_with_address(std::string_view device, const IpAddress& ip) {
  const auto port = [&](int number) { return fmt::format("{}:{}", device, number); };
  if (!is_rdma_device(port(2))) return std::string(device);
  for (const InterfaceAddress& address : list_interfaces()) {
    for (int number = 1; address.ip == ip && is_rdma_device(port(number)); ++number) {
      if (serves_interface(port(number), address.name)) return port(number);
    }
  }
  return std::string(device);
}

std::string subnet_of(std::string_view device) {
  constexpr std::size_t gid_prefix_length = std::string_view("fe80:0000:0000:0000").size();
  const std::string link_layer = link_layer_of(device);
  if (link_layer == "InfiniBand") return rdma_port_attribute(device, "gids/0").substr(0, gid_prefix_length);
  const std::string interface =
      link_layer.empty() ? std::string(device) : rdma_port_attribute(device, "gid_attrs/ndevs/0");
  for (const InterfaceAddress& address : list_interfaces()) {
    if (address.name == interface) return subnet_text(address);
  }
  return {};
}

std::optional<std::string> low_locked_memory() {
  // The libraries' caches keep buffers locked after use, so much more is needed than is ever in flight.
  constexpr rlim_t enough = rlim_t{1} << 30;
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  if (limit.rlim_max >= enough && limit.rlim_cur < limit.rlim_max) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_MEMLOCK, &limit);
  }
  if (limit.rlim_cur >= enough || may_lock_any_amount()) return std::nullopt;
  return fmt::format("locked memory is limited to {} KiB; RDMA needs `ulimit -l unlimited` on every host",
                     limit.rlim_cur / 1024);
}

}  // namespace plait::fabric
