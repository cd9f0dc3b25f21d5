#include "launcher/start/kubernetes.hpp"

#include "base/text.hpp"

namespace plait {
namespace {

// Empty for any other kind of name.
std::string pod_in_name(std::string_view host) {
  const std::vector<std::string> labels = split(lower_case(host), ".");
  return labels.size() >= 4 && labels[3] == "svc" ? labels[0] : "";
}

}  // namespace

bool is_pod(std::string_view host, const Environment& environment) {
  // The first is set in every container, and the second by the MPI Operator.
  return environment.contains("KUBERNETES_SERVICE_HOST") || environment.contains("K_MPI_JOB_ROLE") ||
         !pod_in_name(host).empty();
}

bool is_name_of_pod(std::string_view host, std::string_view pod) {
  return !pod.empty() && pod_in_name(host) == lower_case(pod);
}

}  // namespace plait
