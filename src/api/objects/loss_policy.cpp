#include "api/objects/loss_policy.hpp"

#include "api/objects/communicator.hpp"
#include "api/objects/process.hpp"
#include "api/objects/window.hpp"
#include "engine/engine.hpp"

namespace plait::api {

bool HandlersDecide::is_fatal(int peer) const {
  for (std::uint32_t id = 0; id < table_of(Kind::comm).size(); ++id) {
    const auto* comm = find_object<Communicator>(id);
    if (comm == nullptr || !comm->core || comm->errhandler->is_fatal()) continue;
    if (comm->core->group().rank_of(peer) != no_rank || comm->core->peers().rank_of(peer) != no_rank)
      return false;
  }
  for (std::uint32_t id = 0; id < table_of(Kind::window).size(); ++id) {
    const auto* window = find_object<WindowObject>(id);
    if (window != nullptr && window->core && !window->errhandler->is_fatal() &&
        window->core->group().contains(peer))
      return false;
  }
  return true;
}

// A program that takes errors may go on with the senders that are left. For any other, the message that it
// waits for may be the lost one.
std::optional<int> HandlersDecide::loss_that_ends_wildcards(Context context) const {
  const Communicator* comm = communicator_with(context);
  if (comm == nullptr) return std::nullopt;
  const Group& senders = comm->core->peers();
  int senders_left = senders.size() - (comm->core->is_inter() ? 0 : 1);
  for (const Peer* peer : process.engine->peers().known()) {
    if (!peer->is_lost() || senders.rank_of(peer->id()) == no_rank) continue;
    if (--senders_left == 0 || comm->errhandler->is_fatal()) return peer->id();
  }
  return std::nullopt;
}

}  // namespace plait::api
