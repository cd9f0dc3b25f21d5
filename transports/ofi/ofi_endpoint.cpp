#include <poll.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#include <cerrno>
#include <unordered_map>
#include <unordered_set>

#include "base/error.hpp"
#include "transports/ofi/ofi.hpp"

namespace plait::fabric {
namespace {

static_assert(offsetof(Operation, scratch) == 0 && sizeof(Operation::scratch) >= sizeof(fi_context2));

// The provider's own cache keeps the pages locked after this goes, and notices when they are unmapped.
class OfiRegistration final : public Registration {
 public:
  explicit OfiRegistration(OfiHandle<fid_mr> region) : region_(std::move(region)) {}
  void* descriptor() const override { return fi_mr_desc(region_.get()); }

 private:
  OfiHandle<fid_mr> region_;
};

void* descriptor_of(const Operation& operation) {
  return operation.registration != nullptr ? operation.registration->descriptor() : nullptr;
}

class OfiEndpoint final : public Endpoint {
 public:
  OfiEndpoint(OfiDevice& device, Device::Traffic traffic)
      : device_(device), for_chunks_(traffic == Device::Traffic::chunks) {
    fi_av_attr attributes{.type = device.info().domain_attr->av_type};
    addresses_ = device.make<fid_av>(
        "fi_av_open", [&](auto made) { return fi_av_open(device.domain(), &attributes, made, nullptr); });
    open_queue();
    endpoint_ = device.make<fid_ep>("fi_endpoint", [&](auto made) {
      return fi_endpoint(device.domain(), &device.info(), made, nullptr);
    });
    device.check(fi_ep_bind(endpoint_.get(), &addresses_->fid, 0), "fi_ep_bind");
    device.check(fi_ep_bind(endpoint_.get(), &queue_->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind");
    device.check(fi_enable(endpoint_.get()), "fi_enable");
  }

  // While ofi_rxm closes a connection, it would still answer a rendezvous on it, and crash.
  ~OfiEndpoint() override {
    for (Operation* receive : chunk_receives_) fi_cancel(&endpoint_->fid, receive);
    stop_reporting();
    for (int round = 0; round < 8; ++round) progress();
  }

  std::string address() const override {
    std::size_t size = 256;
    std::string name(size, '\0');
    device_.check(fi_getname(&endpoint_->fid, name.data(), &size), "fi_getname");
    name.resize(size);
    return name;
  }

  Destination resolve(const std::string& address) override {
    if (const auto known = resolved_.find(address); known != resolved_.end()) return known->second;
    fi_addr_t entry = FI_ADDR_NOTAVAIL;
    const int inserted = fi_av_insert(addresses_.get(), address.data(), 1, &entry, 0, nullptr);
    device_.check(inserted == 0 ? -FI_EADDRNOTAVAIL : inserted, "fi_av_insert");
    return resolved_[address] = Destination{entry};
  }

  std::unique_ptr<Registration> register_memory(std::span<std::byte> bytes, Access access) override {
    const int mode = device_.info().domain_attr->mr_mode;
    if ((mode & FI_MR_LOCAL) == 0) return nullptr;
    const std::uint64_t uses =
        (access != Access::receive ? FI_SEND : 0) | (access != Access::send ? FI_RECV : 0);
    auto region = device_.make<fid_mr>("fi_mr_reg", [&](auto made) {
      return fi_mr_reg(device_.domain(), bytes.data(), bytes.size(), uses, 0, device_.unused_key(), 0, made,
                       nullptr);
    });
    if ((mode & FI_MR_ENDPOINT) != 0) {
      device_.check(fi_mr_bind(region.get(), &endpoint_->fid, 0), "fi_mr_bind");
      device_.check(fi_mr_enable(region.get()), "fi_mr_enable");
    }
    return std::make_unique<OfiRegistration>(std::move(region));
  }

  Post send(Destination destination, Operation& operation) override {
    const auto to = static_cast<fi_addr_t>(destination);
    const auto [data, size] = std::pair(operation.bytes.data(), operation.bytes.size());
    const bool inject = size <= std::min(device_.info().tx_attr->inject_size, largest_injection);
    const ssize_t result = inject ? fi_tinject(endpoint_.get(), data, size, to, operation.tag)
                                  : fi_tsend(endpoint_.get(), data, size, descriptor_of(operation), to,
                                             operation.tag, &operation);
    if (result == -FI_EAGAIN) return Post::try_again;
    device_.check(result, "fi_tsend");
    return inject ? Post::done : Post::pending;
  }

  bool receive(Operation& operation) override {
    const ssize_t result = fi_trecv(endpoint_.get(), operation.bytes.data(), operation.bytes.size(),
                                    descriptor_of(operation), FI_ADDR_UNSPEC, operation.tag, 0, &operation);
    if (result == -FI_EAGAIN) return false;
    device_.check(result, "fi_trecv");
    if (for_chunks_) chunk_receives_.insert(&operation);
    return true;
  }

 private:
  // Providers accept more, but by copying it.
  static constexpr std::size_t largest_injection = 1024;

  void open_queue() {
    fi_cq_attr attributes{.format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_FD};
    queue_ = device_.make<fid_cq>("fi_cq_open", [&](auto made) {
      if (fi_cq_open(device_.domain(), &attributes, made, nullptr) == 0) return 0;
      attributes.wait_obj = FI_WAIT_NONE;
      return fi_cq_open(device_.domain(), &attributes, made, nullptr);
    });
    if (attributes.wait_obj == FI_WAIT_FD) fi_control(&queue_->fid, FI_GETWAIT, &wait_descriptor_);
  }

  void progress() override {
    fi_cq_msg_entry entries[32];
    const ssize_t count = fi_cq_read(queue_.get(), entries, std::size(entries));
    for (ssize_t i = 0; i < count; ++i) finish(entries[i].op_context, entries[i].len, nullptr);
    if (count != -FI_EAVAIL) return;
    // An error that names no operation comes from an injection or a connection. The rail's pings find those.
    for (fi_cq_err_entry entry{}; fi_cq_readerr(queue_.get(), &entry, 0) > 0; entry = {}) {
      if (entry.op_context != nullptr) finish(entry.op_context, 0, fi_strerror(std::abs(entry.err)));
    }
  }

  void finish(void* context, std::size_t size, const char* error) {
    auto* const operation = static_cast<Operation*>(context);
    if (for_chunks_) chunk_receives_.erase(operation);
    complete({operation, size, error});
  }

  bool prepare_to_wait(Wakeups& wakeups) override {
    fid* queue = &queue_->fid;
    const int result = wait_descriptor_ >= 0 ? fi_trywait(device_.fabric(), &queue, 1) : -FI_ENOSYS;
    if (result == FI_SUCCESS) {
      wakeups.watch(wait_descriptor_, POLLIN);
    } else {
      wakeups.wake_after(std::chrono::microseconds(200));
    }
    return result != -FI_EAGAIN;
  }

  OfiDevice& device_;
  bool for_chunks_;
  std::unordered_set<Operation*> chunk_receives_;
  OfiHandle<fid_av> addresses_;
  OfiHandle<fid_cq> queue_;
  OfiHandle<fid_ep> endpoint_;
  int wait_descriptor_ = -1;
  std::unordered_map<std::string, Destination> resolved_;
};

}  // namespace

OfiDevice::OfiDevice(const fi_info& info, Traits traits)
    : Device(std::move(traits)), info_(fi_dupinfo(&info)) {
  fabric_ =
      make<fid_fabric>("fi_fabric", [&](auto made) { return fi_fabric(info_->fabric_attr, made, nullptr); });
  domain_ = make<fid_domain>("fi_domain",
                             [&](auto made) { return fi_domain(fabric(), info_.get(), made, nullptr); });
}

std::unique_ptr<Endpoint> OfiDevice::open(Traffic traffic) {
  return std::make_unique<OfiEndpoint>(*this, traffic);
}

void OfiDevice::check(ssize_t result, const char* call) const {
  if (result >= 0) return;
  errno = static_cast<int>(-result);  // the library's codes include the system's
  if (is_shortage(errno)) fail_with_errno(fmt::format("call {} on {}", call, traits().name));
  fail("{} on {}: {}", call, traits().name, fi_strerror(static_cast<int>(-result)));
}

}  // namespace plait::fabric
