// The transports `ofi` and `verbs`: chooses a provider and its devices.
#include <rdma/fi_errno.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "transports/fabric/hardware.hpp"
#include "transports/ofi/ofi.hpp"

namespace plait::fabric {
namespace {

constexpr std::size_t rdma_message_size = 16384;    // ofi_rxm's buffers
constexpr std::size_t frugal_message_size = 1280;   // lets its two pools of 1,024 fit into 4 MiB
constexpr std::size_t socket_message_size = 65664;  // 64 KiB and the headers

// libfabric takes these from the environment alone. The user's own values win.
void set_ofi_defaults(const TransportHost& host, bool frugal) {
  // It sizes completion queues. The default, 1,024 peers, is more than some devices' queues can hold.
  setenv("FI_UNIVERSE_SIZE", std::to_string(std::clamp(host.size(), 4, 1024)).c_str(), 0);
  setenv("FI_OFI_RXM_MSG_RX_SIZE", "512", 0);
  // Over TCP only. A chunk's receive is posted already, and 1.17 crashes if a rendezvous is cut in mid-read.
  setenv("FI_OFI_RXM_EAGER_LIMIT", std::to_string(largest_chunk).c_str(), 0);
  if (frugal) setenv("FI_OFI_RXM_BUFFER_SIZE", std::to_string(frugal_message_size).c_str(), 0);
  // By default both libraries patch munmap for their caches, and the loser would keep stale registrations.
  const std::string transports = lower_case(trim(host.setting("PLAIT_TRANSPORTS")));
  if (!transports.starts_with('^') && transports.find("ucx") != transports.npos)
    setenv("FI_MR_CACHE_MONITOR", "userfaultfd", 0);
}

OfiHandle<fi_info> query_offers(const std::string& provider) {
  const OfiHandle<fi_info> hints(fi_allocinfo());
  hints->caps = FI_TAGGED;
  hints->mode = FI_CONTEXT | FI_CONTEXT2;
  hints->ep_attr->type = FI_EP_RDM;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->mr_mode =
      FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
  if (!provider.empty()) hints->fabric_attr->prov_name = strdup(provider.c_str());

  fi_info* offers = nullptr;
  const int result = fi_getinfo(FI_VERSION(1, 11), nullptr, nullptr, 0, hints.get(), &offers);
  if (result != 0) {
    fail("libfabric finds no working device for {} ({}); `fi_info` lists what it has",
         provider.empty() ? "any provider" : "the provider " + provider, fi_strerror(-result));
  }
  return OfiHandle<fi_info>(offers);
}

// libfabric names a device, and only the address tells its ports apart.
std::string port_name(const fi_info& offer) {
  const bool has_ip = offer.addr_format == FI_SOCKADDR_IN || offer.addr_format == FI_SOCKADDR_IN6;
  if (!has_ip || offer.src_addr == nullptr) return offer.domain_attr->name;
  return port_with_address(offer.domain_attr->name,
                           from_kernel(static_cast<const sockaddr*>(offer.src_addr)).ip);
}

// The first provider's first offer for each port. Loopback counts only if there is nothing else, and a whole
// device only if none of its ports is known.
std::vector<const fi_info*> best_offers(const fi_info& offers) {
  std::vector<const fi_info*> best;
  std::set<std::string> names;
  for (const fi_info* offer = &offers; offer != nullptr; offer = offer->next) {
    if (std::strcmp(offer->fabric_attr->prov_name, offers.fabric_attr->prov_name) == 0 &&
        names.insert(port_name(*offer)).second) {
      best.push_back(offer);
    }
  }
  std::erase_if(best, [&](const fi_info* offer) {
    const std::string name = port_name(*offer);
    const auto is_its_port = [&](const std::string& other) { return other.starts_with(name + ':'); };
    return name == "lo" ? names.size() > 1 : is_rdma_device(name) && std::ranges::any_of(names, is_its_port);
  });
  return best;
}

Device::Traits traits_of(const fi_info& offer, bool frugal) {
  const std::string name = port_name(offer);
  const std::string provider = offer.fabric_attr->prov_name;
  const bool locks_memory = (offer.domain_attr->mr_mode & FI_MR_LOCAL) != 0 || is_rdma_device(name);
  const std::size_t message_size = !locks_memory ? socket_message_size
                                   : frugal      ? frugal_message_size
                                                 : rdma_message_size;
  return {.name = name,
          .protocol = fmt::format("{}/{}", provider, offer.addr_format),
          .max_message = std::min(message_size, offer.ep_attr->max_msg_size),
          .max_transfer = offer.ep_attr->max_msg_size,
          .locks_memory = locks_memory,
          .host_only = name == "lo" || provider == "shm",
          .pays_per_message = is_interface(name)};
}

std::unique_ptr<Transport> open_provider(TransportHost& host, const std::string& provider, bool frugal) {
  OfiHandle<fi_info> offers;
  return make_fabric_transport(host, [&] {
    offers = query_offers(provider);
    std::vector<DeviceOpener> devices;
    for (const fi_info* offer : best_offers(*offers))
      devices.emplace_back([=] { return std::make_unique<OfiDevice>(*offer, traits_of(*offer, frugal)); });
    return devices;
  });
}

std::unique_ptr<Transport> create_ofi(TransportHost& host, std::string_view name) {
  const std::string provider(name == "verbs" ? "verbs;ofi_rxm" : trim(host.setting("PLAIT_OFI_PROVIDER")));
  const bool frugal = (provider.empty() || provider.starts_with("verbs")) && low_locked_memory();
  set_ofi_defaults(host, frugal);

  // A shared receive queue keeps ofi_rxm's memory the same for any number of peers. Without one it may also
  // post a buffer to a connection that it has just freed. But some devices, such as many for iWARP, have
  // none.
  constexpr const char* shared_receives = "FI_OFI_RXM_USE_SRX";
  if (std::getenv(shared_receives) == nullptr) {
    try {
      setenv(shared_receives, "1", 1);
      return open_provider(host, provider, frugal);
    } catch (const Error&) {
      unsetenv(shared_receives);
    }
  }
  return open_provider(host, provider, frugal);
}

}  // namespace
}  // namespace plait::fabric

PLAIT_TRANSPORT_PLUGIN(plait::fabric::create_ofi);
