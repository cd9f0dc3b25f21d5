#include "runtime/launcher_service.hpp"

#include "base/error.hpp"

namespace plait {

LauncherService::LauncherService(const Environment& /*environment*/, bool /*is_under_mpirun*/) {}

std::optional<JobName> LauncherService::job_name() const { return std::nullopt; }
bool LauncherService::tolerates_faults() const { return false; }
std::string LauncherService::parent_port() const { return {}; }
int LauncherService::universe_size(int job_size) const { return job_size; }

std::unique_ptr<NewsLine<SpawnNews>> LauncherService::spawn(const SpawnRequest& /*request*/) {
  fail(ErrorClass::unsupported_operation, "mpirun cannot spawn");
}

std::unique_ptr<NewsLine<Death>> LauncherService::watch_deaths() {
  fail(ErrorClass::unsupported_operation, "mpirun does not report deaths");
}

}  // namespace plait
