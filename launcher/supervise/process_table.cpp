#include "launcher/supervise/process_table.hpp"

namespace plait {

void lift_time_limits_if_debugged(Environment& environment) {
  if (MPIR_being_debugged == 0) return;
  constexpr const char* a_week = "604800";
  environment.insert({{"PLAIT_HOST_TIMEOUT", "0"},
                      {"PLAIT_FABRIC_TIMEOUT", "0"},
                      {"PLAIT_CONNECT_TIMEOUT", a_week},
                      {"PLAIT_RECONNECT_TIMEOUT", a_week}});
}

ProcessTable::~ProcessTable() {
  MPIR_proctable_size = 0;
  MPIR_proctable = nullptr;
}

void ProcessTable::note(const std::string& host, message::Running running) {
  ranks_.resize(job_.size);
  for (RankImage& image : running.ranks) {
    MPIR_PROCDESC& entry = ranks_[image.rank];
    ranks_known_ += entry.host_name == nullptr;
    entry = {kept(host), kept(std::move(image.executable)), image.process};
  }
  if (ranks_known_ < job_.size) return;
  MPIR_proctable = ranks_.data();
  MPIR_proctable_size = job_.size;
  MPIR_debug_state = MPIR_DEBUG_SPAWNED;
}

void ProcessTable::host_waits() {
  if (++parts_filled_ == job_.hosts.size() && MPIR_being_debugged != 0) MPIR_Breakpoint();
}

}  // namespace plait
