// The transport `ofi`, and those that name one of its providers: chooses a provider and its devices.
#include <rdma/fi_errno.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "transports/fabric/hardware.hpp"
#include "transports/ofi/offers.hpp"
#include "transports/ofi/ofi.hpp"

namespace plait::fabric {
namespace {

// ofi_rxm locks two pools of 1,024 buffers for each endpoint, and only their size can be chosen.
constexpr std::size_t rxm_message_size = 4096;
constexpr std::size_t frugal_message_size = 1280;   // lets them fit into 4 MiB
constexpr std::size_t rdma_message_size = 16384;    // for other providers
constexpr std::size_t socket_message_size = 65664;  // 64 KiB and the headers

// libfabric takes these from the environment alone. The user's own values win.
void set_ofi_defaults(const TransportHost& host, bool may_use_verbs) {
  // It sizes completion queues. The default, 1,024 peers, is more than some devices' queues can hold.
  setenv("FI_UNIVERSE_SIZE", std::to_string(std::clamp(host.size(), 4, 1024)).c_str(), 0);
  setenv("FI_OFI_RXM_MSG_RX_SIZE", "512", 0);
  // Over TCP only. A chunk's receive is posted already, and 1.17 crashes if a rendezvous is cut in mid-read.
  setenv("FI_OFI_RXM_EAGER_LIMIT", std::to_string(largest_chunk).c_str(), 0);
  if (may_use_verbs) {
    const std::size_t buffer_size = low_locked_memory() ? frugal_message_size : rxm_message_size;
    setenv("FI_OFI_RXM_BUFFER_SIZE", std::to_string(buffer_size).c_str(), 0);
    // By default a message of up to eight buffers is copied through them, at both ends.
    setenv("FI_OFI_RXM_SAR_LIMIT", "0", 0);
  }
  // By default both libraries patch munmap for their caches, and the loser would keep stale registrations.
  const std::string transports = lower_case(trim(host.setting("PLAIT_TRANSPORTS")));
  const bool is_default_list = transports.empty() || transports.starts_with('^');
  if (is_default_list ? lower_case(trim(host.setting("PLAIT_RDMA"))) == "ucx"
                      : transports.find("ucx") != transports.npos)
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
  std::string device = device_of_domain(offer.fabric_attr->prov_name, offer.domain_attr->name);
  if (!has_ip || offer.src_addr == nullptr) return device;
  return port_with_address(device, from_kernel(static_cast<const sockaddr*>(offer.src_addr)).ip);
}

std::vector<const fi_info*> best_offers(const fi_info& first) {
  std::vector<const fi_info*> all;
  std::vector<Offer> offers;
  for (const fi_info* offer = &first; offer != nullptr; offer = offer->next) {
    all.push_back(offer);
    offers.push_back({offer->fabric_attr->prov_name, port_name(*offer)});
  }
  std::vector<const fi_info*> best;
  for (const std::size_t index : one_offer_per_port(offers)) best.push_back(all[index]);
  return best;
}

std::size_t rxm_buffer_size() {
  const char* const text = std::getenv("FI_OFI_RXM_BUFFER_SIZE");
  const std::size_t size = parse_number<std::size_t>(text != nullptr ? text : "").value_or(rdma_message_size);
  return std::clamp(size, frugal_message_size, rdma_message_size);
}

Device::Traits traits_of(const fi_info& offer) {
  const std::string name = port_name(offer);
  const std::string provider = offer.fabric_attr->prov_name;
  const bool locks_memory =
      (offer.domain_attr->mr_mode & FI_MR_LOCAL) != 0 || is_rdma_device(name) || provider == "cxi";
  const std::size_t message_size = !locks_memory                   ? socket_message_size
                                   : provider.ends_with("ofi_rxm") ? rxm_buffer_size()
                                                                   : rdma_message_size;
  return {.name = name,
          .protocol = fmt::format("{}/{}", provider, offer.addr_format),
          .max_message = std::min(message_size, offer.ep_attr->max_msg_size),
          .max_transfer = offer.ep_attr->max_msg_size,
          .locks_memory = locks_memory,
          .host_only = name == "lo" || provider == "shm",
          .pays_per_message = is_interface(name)};
}

std::unique_ptr<Transport> open_provider(TransportHost& host, const std::string& provider) {
  OfiHandle<fi_info> offers;
  return make_fabric_transport(host, [&] {
    offers = query_offers(provider);
    std::vector<DeviceOpener> devices;
    for (const fi_info* offer : best_offers(*offers))
      devices.emplace_back([=] { return std::make_unique<OfiDevice>(*offer, traits_of(*offer)); });
    return devices;
  });
}

// A shared receive queue keeps ofi_rxm's memory the same for any number of peers. Without one it may also
// post a buffer to a connection that it has just freed. But some devices, such as many for iWARP, have none.
std::unique_ptr<Transport> open_with_shared_receives_if_possible(TransportHost& host,
                                                                 const std::string& provider) {
  constexpr const char* shared_receives = "FI_OFI_RXM_USE_SRX";
  if (std::getenv(shared_receives) == nullptr) {
    try {
      setenv(shared_receives, "1", 1);
      return open_provider(host, provider);
    } catch (const Error&) {
      unsetenv(shared_receives);
    }
  }
  return open_provider(host, provider);
}

// Older installations have only psm2. Both at once would take twice the card's few contexts.
std::unique_ptr<Transport> open_omni_path(TransportHost& host) {
  try {
    return open_provider(host, "opx");
  } catch (const Error& opx_error) {
    try {
      return open_provider(host, "psm2");
    } catch (const Error& psm2_error) {
      fail("{}; and {}", opx_error.what(), psm2_error.what());
    }
  }
}

std::unique_ptr<Transport> create_ofi(TransportHost& host, std::string_view name) {
  const std::string provider(name == "ofi"     ? trim(host.setting("PLAIT_OFI_PROVIDER"))
                             : name == "verbs" ? "verbs;ofi_rxm"
                                               : name);
  // libfabric reads its settings once, and `verbs` may start after another of these names.
  set_ofi_defaults(host, name != "ofi" || provider.empty() || provider.starts_with("verbs"));
  if (name == "opx") return open_omni_path(host);
  if (name == "ofi" || name == "verbs") return open_with_shared_receives_if_possible(host, provider);
  return open_provider(host, provider);
}

}  // namespace
}  // namespace plait::fabric

PLAIT_TRANSPORT_PLUGIN(plait::fabric::create_ofi);
