#include <poll.h>

#include <unordered_map>
#include <unordered_set>

#include "base/clock.hpp"
#include "transports/ucx/ucx.hpp"

namespace plait::fabric {
namespace {

class UcxEndpoint final : public Endpoint {
 public:
  UcxEndpoint(UcxDevice& device, Device::Traffic traffic)
      : device_(device),
        for_chunks_(traffic == Device::Traffic::chunks),
        // With this hint UCX copies, and leaves registration and its rendezvous to much longer messages.
        send_hints_(for_chunks_ || device.traits().pays_per_message ? 0 : UCP_OP_ATTR_FLAG_FAST_CMPL) {
    const ucp_worker_params_t parameters{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                         .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_worker_h worker = nullptr;
    check(ucp_worker_create(device.context(), &parameters, &worker), "ucp_worker_create");
    worker_.reset(worker);
    check(ucp_worker_get_efd(worker, &wait_descriptor_), "ucp_worker_get_efd");
  }

  // UCX aborts if a worker goes while one of its connections is in a rendezvous. Closing the connection ends
  // that, and without receives no new one begins.
  ~UcxEndpoint() override {
    const UcxWarnings dropped;
    stop_reporting();
    for (Operation* receive : std::exchange(chunk_receives_, {}))
      ucp_request_cancel(worker_.get(), receive->scratch[request_slot]);
    if (!for_chunks_) return;
    for (auto& [address, link] : links_) {
      if (link.connection != nullptr) disconnect(link);
    }
    if (!drain()) {
      device_.warn(
          "UCX has not ended the transfers of a closed connection, and may abort now; if it does, see "
          "`dmesg`, "
          "or avoid it with PLAIT_TRANSPORTS=^ucx");
    }
  }

  std::string address() const override {
    ucp_address_t* address = nullptr;
    std::size_t size = 0;
    check(ucp_worker_get_address(worker_.get(), &address, &size), "ucp_worker_get_address");
    std::string bytes(reinterpret_cast<const char*>(address), size);
    ucp_worker_release_address(worker_.get(), address);
    return bytes;
  }

  Destination resolve(const std::string& address) override {
    auto& [key, link] = *links_.try_emplace(address).first;
    link.address = reinterpret_cast<const ucp_address_t*>(key.data());
    // Or UCX would make this end's connection by itself, and we could not close it.
    if (for_chunks_) connected(link);
    return Destination{reinterpret_cast<std::uintptr_t>(&link)};
  }

  // UCX registers memory as it needs to, through its own cache.
  std::unique_ptr<Registration> register_memory(std::span<std::byte> /*bytes*/, Access /*access*/) override {
    return nullptr;
  }

  Post send(Destination destination, Operation& operation) override {
    ucp_ep_h connection = connected(*reinterpret_cast<Link*>(static_cast<std::uintptr_t>(destination)));
    ucp_request_param_t parameters = parameters_for(operation, send_hints_);
    parameters.cb.send = [](void* request, ucs_status_t status, void* sent) {
      --owner_of(sent).sends_pending_;
      finish(request, status, sent, 0);
    };
    void* const request = ucp_tag_send_nbx(connection, operation.bytes.data(), operation.bytes.size(),
                                           operation.tag, &parameters);
    if (UCS_PTR_IS_ERR(request)) check(UCS_PTR_STATUS(request), "ucp_tag_send_nbx");
    sends_pending_ += request != nullptr;
    return request == nullptr ? Post::done : Post::pending;
  }

  bool receive(Operation& operation) override {
    ucp_request_param_t parameters = parameters_for(operation, UCP_OP_ATTR_FLAG_NO_IMM_CMPL);
    parameters.cb.recv = [](void* request, ucs_status_t status, const ucp_tag_recv_info_t* info,
                            void* received) {
      owner_of(received).chunk_receives_.erase(static_cast<Operation*>(received));
      finish(request, status, received, status == UCS_OK ? info->length : 0);
    };
    if (for_chunks_) chunk_receives_.insert(&operation);  // first, since the callback may come at once
    void* const request = ucp_tag_recv_nbx(worker_.get(), operation.bytes.data(), operation.bytes.size(),
                                           operation.tag, ~ucp_tag_t{0}, &parameters);
    operation.scratch[request_slot] = request;
    if (!UCS_PTR_IS_ERR(request)) return true;
    chunk_receives_.erase(&operation);
    check(UCS_PTR_STATUS(request), "ucp_tag_recv_nbx");
    return false;
  }

 private:
  enum Slot : std::uint8_t { owner_slot, request_slot };  // in Operation::scratch
  static constexpr int most_drain_pauses = 1000;
  static constexpr int calls_between_pauses = 100;
  static constexpr Duration drain_pause = std::chrono::milliseconds(1);

  struct Link {
    const ucp_address_t* address = nullptr;
    ucp_ep_h connection = nullptr;
    ucs_status_t fault = UCS_OK;
  };

  void check(ucs_status_t status, const char* call) const { check_ucx(status, call, device_.traits().name); }

  // It counts its own pauses and not the clock's time, of which a loaded machine may give it next to none.
  bool drain() {
    for (int pauses = 0; pauses < most_drain_pauses; ++pauses) {
      for (int calls = 0; calls < calls_between_pauses; ++calls) {
        if (ucp_worker_progress(worker_.get()) == 0 && sends_pending_ == 0) return true;
      }
      std::this_thread::sleep_for(drain_pause);
    }
    return sends_pending_ == 0;
  }

  // Throws once for a connection that has failed; the next call makes a new one.
  ucp_ep_h connected(Link& link) {
    if (link.fault != UCS_OK) {
      disconnect(link);
      check(std::exchange(link.fault, UCS_OK), "the connection");
    }
    if (link.connection != nullptr) return link.connection;
    const auto on_fault = [](void* fault, ucp_ep_h, ucs_status_t status) {
      *static_cast<ucs_status_t*>(fault) = status;
    };
    const ucp_ep_params_t parameters{.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                                   UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                                                   UCP_EP_PARAM_FIELD_ERR_HANDLER,
                                     .address = link.address,
                                     .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                                     .err_handler = {on_fault, &link.fault}};
    ucp_ep_h connection = nullptr;
    check(ucp_ep_create(worker_.get(), &parameters, &connection), "ucp_ep_create");
    return link.connection = connection;
  }

  static void disconnect(Link& link) {
    const ucp_request_param_t parameters{.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                         .flags = UCP_EP_CLOSE_FLAG_FORCE};
    void* const request = ucp_ep_close_nbx(std::exchange(link.connection, nullptr), &parameters);
    if (UCS_PTR_IS_PTR(request)) ucp_request_free(request);
  }

  ucp_request_param_t parameters_for(Operation& operation, std::uint32_t flags) {
    operation.scratch[owner_slot] = this;
    return {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | flags,
            .user_data = &operation};
  }

  static UcxEndpoint& owner_of(void* operation) {
    return *static_cast<UcxEndpoint*>(static_cast<Operation*>(operation)->scratch[owner_slot]);
  }

  static void finish(void* request, ucs_status_t status, void* operation, std::size_t size) {
    owner_of(operation).complete(
        {static_cast<Operation*>(operation), size, status == UCS_OK ? nullptr : ucs_status_string(status)});
    ucp_request_free(request);
  }

  void progress() override { ucp_worker_progress(worker_.get()); }

  bool prepare_to_wait(Wakeups& wakeups) override {
    wakeups.watch(wait_descriptor_, POLLIN);
    // Arming is valid only after a call that found nothing to do.
    return ucp_worker_progress(worker_.get()) == 0 && ucp_worker_arm(worker_.get()) == UCS_OK;
  }

  UcxDevice& device_;
  bool for_chunks_;
  std::uint32_t send_hints_;
  std::size_t sends_pending_ = 0;
  std::unordered_set<Operation*> chunk_receives_;
  std::unordered_map<std::string, Link> links_;  // by address
  // After the links, since it takes their connections with it.
  UcxHandle<ucp_worker> worker_;
  int wait_descriptor_ = -1;
};

}  // namespace

std::unique_ptr<Endpoint> UcxDevice::open(Traffic traffic) {
  return std::make_unique<UcxEndpoint>(*this, traffic);
}

}  // namespace plait::fabric
