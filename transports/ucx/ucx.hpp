// UCP's tagged messages. Each device gets a context of its own, so that the engine, not UCX, stripes over
// them and the loss of one leaves the others working.
#pragma once

#include <ucp/api/ucp.h>

#include "transports/fabric/endpoint.hpp"

namespace plait::fabric {

struct UcxCloser {
  void operator()(ucp_config_t* config) const { ucp_config_release(config); }
  void operator()(ucp_context_h context) const;
  void operator()(ucp_worker_h worker) const;
};

template <class Object>
using UcxHandle = std::unique_ptr<Object, UcxCloser>;

class UcxDevice final : public Device {
 public:
  UcxDevice(TransportHost& host, UcxHandle<ucp_context> context, Traits traits)
      : Device(std::move(traits)), host_(host), context_(std::move(context)) {}

  std::unique_ptr<Endpoint> open(Traffic traffic) override;
  ucp_context_h context() const { return context_.get(); }
  void warn(std::string_view message) const { host_.warn(message); }

 private:
  TransportHost& host_;
  UcxHandle<ucp_context> context_;
};

// From now on UCX's error messages are not printed, but become part of the next cause that `check_ucx`
// throws. They stay as they are if the user has set UCX_LOG_LEVEL.
void capture_ucx_errors();
void check_ucx(ucs_status_t status, const char* call, std::string_view device);

// While it lasts, this thread's UCX warnings are kept here and not printed.
struct UcxWarnings {
  UcxWarnings();
  UcxWarnings(const UcxWarnings&) = delete;
  ~UcxWarnings();

  std::vector<std::string> lines;

 private:
  UcxWarnings* outer_;
};

}  // namespace plait::fabric
