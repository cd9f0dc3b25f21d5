#pragma once

#include <string_view>

#include "base/environment.hpp"

namespace plait {

// Whether `host` is a pod, which may come up after mpirun, and enter the name service later still.
bool is_pod(std::string_view host, const Environment& environment);

// Whether `host` is POD.SERVICE.NAMESPACE.svc, with or without the cluster's domain, for this `pod`.
bool is_name_of_pod(std::string_view host, std::string_view pod);

}  // namespace plait
