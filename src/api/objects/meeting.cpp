#include "api/objects/meeting.hpp"

#include "api/objects/process.hpp"
#include "api/objects/world.hpp"
#include "collectives/operations.hpp"

namespace plait::api {
namespace {

// The program may have freed their requests, and counts on their buffers from here on.
void await_transfers_on(const Comm& comm) {
  process.driver->wait_until([&comm] {
    bool are_over = true;
    process.engine->for_each_open_request([&](const Request& request) {
      are_over &= request.envelope().context != comm.context() || request.stage == RequestStage::posted;
    });
    return are_over;
  });
}

}  // namespace

CommRef meet(const Communicator& local, int root, FunctionRef<joining::Line> open_line) {
  require_intracommunicator(*local.core);
  if (root < 0 || root >= local.core->size())
    fail(ErrorClass::root, "root is {}, but {} has the ranks 0 to {}", root, describe(*local.core),
         local.core->size() - 1);
  process.world->runtime.complete_exchange();
  joining::Line line;
  if (root == local.core->rank()) {
    try {
      line = open_line();
    } catch (const std::exception&) {
      line = joining::broken_line(Fault::of_current_exception());
    }
  }
  CommRef made;
  process.world->collectives.run(*process.driver, *local.core, local.on_failure(), coll::join_over_line, root,
                                 line.get(), &made);
  return made;
}

CommRef meet_parents(const Communicator& world) {
  const std::string port = process.world->joining.launcher().parent_port();
  if (port.empty()) return {};
  return meet(world, 0,
              [&] { return joining::line_to_port(port, process.engine->job().settings(), std::nullopt); });
}

// Like MPI_Comm_free, it succeeds after a death or a revocation.
std::weak_ptr<const void> prepare_to_disconnect(const Communicator& comm) try {
  Comm& core = *comm.core;
  const Domain& domain = core.domain();
  coll::Collectives& collectives = process.world->collectives;
  if (!domain.is_joined()) {
    collectives.run(*process.driver, core, comm.on_failure(), coll::barrier);
    return {};
  }
  await_transfers_on(core);
  const bool has_all_members =
      core.size() + (core.is_inter() ? core.peers().size() : 0) == domain.book.size();
  bool is_last_use = has_all_members && !comm.is_shared() && core.is_last_user_of_domain() &&
                     !has_traffic(*process.engine, domain);
  collectives.run(*process.driver, core, comm.on_failure(), coll::holds_everywhere, &is_last_use);
  await_transfers_on(core);
  return is_last_use ? domain.kept_book : nullptr;
} catch (const Error& error) {
  if (error.error_class() != ErrorClass::process_failed && error.error_class() != ErrorClass::revoked) throw;
  return {};
}

}  // namespace plait::api
