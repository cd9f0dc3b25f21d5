#pragma once

#include <memory>
#include <set>
#include <string_view>
#include <thread>

#include "api/objects/communicator.hpp"
#include "api/objects/loss_policy.hpp"
#include "collectives/collectives.hpp"
#include "io/file.hpp"
#include "joining/joining.hpp"
#include "rma/protocol.hpp"
#include "runtime/runtime.hpp"

namespace plait::api {

// All that the world model and the sessions share. It lasts as long as its Runtime, and a process may have
// another afterwards. Its members are made before the exchange of cards.
struct World {
  // These set `process`. Call them outside any Guard.
  static World& start(bool many_threads);
  static void finish();  // with all other ranks
  static void finish_at_exit();

  explicit World(bool many_threads);

  // Inside a Guard, when the last of MPI_Finalize and the sessions' ends is at hand, and before the barrier
  // of the former. The World may be used again afterwards.
  void settle();

  HandlersDecide loss_policy;
  Runtime runtime;
  Communicators communicators;
  coll::Collectives collectives;
  rma::WindowProtocol windows;
  io::SystemCalls system_calls;
  io::FileServices files;
  joining::Joining joining;
  std::optional<std::uint32_t> parent_id;   // of MPI_Comm_get_parent's communicator, until it is freed
  Ref<Errhandler> file_errhandler;          // of MPI_FILE_NULL
  std::set<std::string_view> warned_of;     // refusals that a program may overlook
  std::shared_ptr<SendBuffer> send_buffer;  // null unless one is attached
  // A freed communicator goes with its last request, and must last until that one's error is handled.
  Ref<Communicator> latest_to_fail;
  std::thread::id main_thread = std::this_thread::get_id();
  int thread_level = 0;  // in the binary interface's numbers
  bool self_has_own_errhandler = false;
};

}  // namespace plait::api
