#pragma once

#include <string>
#include <vector>

#include "base/pool.hpp"
#include "engine/job.hpp"
#include "engine/link/bulk.hpp"
#include "engine/link/frame_log.hpp"
#include "engine/link/host_table.hpp"

namespace plait {

struct ActiveLinks;
struct TroubledLinks;
class DeathWatch;

// A peer that counts as dead: mpirun has said so, or else the link to it is lost. Its link owns this.
struct FailedPeer : ListHook<> {
  int peer = 0;
  Fault fault;
};

// What the links of one rank share.
struct LinkContext {
  explicit LinkContext(Job& of_job)
      : job(of_job), host(job.host_memory()), frames_may_wait(job.settings().progress_threads != 0) {}

  // At most once in ten minutes for a topic, from all ranks of the host.
  void warn_once(const std::string& topic, const std::string& message);
  // The same for a trouble that the death of this peer would explain. With any_source, any death would.
  void warn_about(int peer, std::string topic, std::string message);
  // Whether only the news of the peer's death may end its link.
  bool awaits_verdict_on(int peer) const;

  Job& job;
  HostTable host;
  IntrusiveList<PeerLink, ActiveLinks> active;  // have something to send
  bool has_rails_that_can_fail = false;
  // Frames may wait for room, after their sends have completed, only if a progress thread looks after them.
  bool frames_may_wait;
  bool is_shutting_down = false;
  bool screens_sends = false;                       // some context is closed, so no send takes the fast path
  IntrusiveList<PeerLink, TroubledLinks> troubled;  // have no rail, or have failed and are not closed yet

  LogBudget logs;
  Pool<Bulk> bulks;
  std::uint32_t bulks_opened = 0;
  std::vector<RailState*> chunk_rails;     // scratch space
  std::vector<RailState*> balanced_rails;  // the same
  DeathWatch* deaths = nullptr;            // unless a death ends the job
};

}  // namespace plait
