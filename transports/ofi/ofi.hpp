// libfabric's reliable datagram endpoints, which every provider offers, itself or through ofi_rxm or ofi_rxd.
#pragma once

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>

#include "transports/fabric/endpoint.hpp"

namespace plait::fabric {

struct OfiCloser {
  void operator()(fi_info* info) const { fi_freeinfo(info); }
  void operator()(auto* object) const { fi_close(&object->fid); }
};

template <class Object>
using OfiHandle = std::unique_ptr<Object, OfiCloser>;

class OfiDevice final : public Device {
 public:
  OfiDevice(const fi_info& info, Traits traits);

  std::unique_ptr<Endpoint> open(Traffic traffic) override;

  // Throws if `result` is one of libfabric's errors.
  void check(ssize_t result, const char* call) const;

  // Calls `create` with the place for a new object, and takes that over.
  template <class Object>
  OfiHandle<Object> make(const char* call, auto create) const {
    Object* object = nullptr;
    check(create(&object), call);
    return OfiHandle<Object>(object);
  }

  fi_info& info() const { return *info_; }
  fid_fabric* fabric() const { return fabric_.get(); }
  fid_domain* domain() const { return domain_.get(); }
  std::uint64_t unused_key() { return next_key_++; }

 private:
  OfiHandle<fi_info> info_;
  OfiHandle<fid_fabric> fabric_;
  OfiHandle<fid_domain> domain_;
  std::uint64_t next_key_ = std::uint64_t{1} << 20;  // above those that ofi_rxm takes for itself
};

}  // namespace plait::fabric
