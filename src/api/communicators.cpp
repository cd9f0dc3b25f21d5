// What a communicator is, its name and hints, and its end.
#include "api/communicators.hpp"

#include "api/engine_entry.hpp"
#include "api/errors.hpp"
#include "api/objects/meeting.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

const Comm& intercommunicator_of(MPI_Comm handle) {
  const Comm& comm = *communicator_of(handle).core;
  require_intercommunicator(comm);
  return comm;
}

struct KeptCommunicator final : RequestExtension {
  explicit KeptCommunicator(Communicator& kept) : comm(kept) {}
  Ref<Communicator> comm;
};

// A plain send or receive holds no reference to its communicator, yet its error belongs to that one's
// handler. Without one it goes to a predefined communicator's, so the search is needed only if that differs,
// or if the request must keep this rank in a joined domain.
void keep_for_its_requests(Communicator& comm) {
  if (comm.errhandler.get() == default_handler().handler.get() && !comm.core->domain().is_joined()) return;
  for (std::uint32_t id = 0; id < process.engine->requests().size(); ++id) {
    Request* request = process.engine->find_request(id);
    if (request != nullptr && !request->extension && request->envelope().context == comm.core->context())
      request->extension = std::make_unique<KeptCommunicator>(comm);
  }
}

int free_communicator(const char* function, MPI_Comm* handle, bool waits_for_all) {
  return engine_call({function, handle != nullptr ? *handle : MPI_COMM_NULL}, [&] {
    const Communicator& comm = communicator_of(required(handle, "comm"));
    if (comm.is_predefined()) fail(ErrorClass::comm, "a predefined communicator cannot be freed");
    comm.core->attributes.clear(comm.id());
    const std::weak_ptr<const void> domain =
        waits_for_all ? prepare_to_disconnect(comm) : std::weak_ptr<const void>();
    if (process.world->parent_id == comm.id()) process.world->parent_id.reset();
    keep_for_its_requests(communicator_of(*handle));
    if (comm.session) comm.session->note_end_of(*comm.core);
    free_handle<Communicator>(*handle, "comm");
    if (!domain.expired()) process.driver->wait_until([&domain] { return domain.expired(); });
  });
}

}  // namespace

MPI_Comm hand_out_communicator(CommRef made, const Communicator& parent, const Info* hints) {
  if (!made) return MPI_COMM_NULL;
  const auto comm = make_object<Communicator>(std::move(made), parent.errhandler, parent.session);
  if (comm->session) {
    process.world->runtime.expect_traffic_with(comm->core->group());
    process.world->runtime.expect_traffic_with(comm->core->peers());
  }
  if (hints != nullptr) comm->accept_hints(*hints);
  return hand_out(*comm);
}

PLAIT_API(Comm_rank) {
  return local_call(function, comm, [&] { required(rank, "rank") = communicator_of(comm).core->rank(); });
}

PLAIT_API(Comm_size) {
  return local_call(function, comm, [&] { required(size, "size") = communicator_of(comm).core->size(); });
}

PLAIT_API(Comm_group) {
  return engine_call({function, comm}, [&] {
    const Communicator& of = communicator_of(comm);
    required(group, "group") = hand_out_group(of.core->group(), of.session);
  });
}

PLAIT_API(Comm_test_inter) {
  return local_call(function, comm, [&] { required(flag, "flag") = communicator_of(comm).core->is_inter(); });
}

PLAIT_API(Comm_remote_size) {
  return local_call(function, comm,
                    [&] { required(size, "size") = intercommunicator_of(comm).peers().size(); });
}

PLAIT_API(Comm_remote_group) {
  return engine_call({function, comm}, [&] {
    required(group, "group") =
        hand_out_group(intercommunicator_of(comm).peers(), communicator_of(comm).session);
  });
}

PLAIT_API(Comm_compare) {
  return engine_call({function, comm1}, [&] {
    required(result, "result") =
        comparison_of(communicator_of(comm1, "comm1").core->compare(*communicator_of(comm2, "comm2").core));
  });
}

PLAIT_API(Comm_set_name) {
  return engine_call({function, comm}, [&] {
    communicator_of(comm).core->name = text_of(comm_name, "comm_name").substr(0, MPI_MAX_OBJECT_NAME - 1);
  });
}

PLAIT_API(Comm_get_name) {
  return engine_call({function, comm}, [&] {
    const std::string text = comm == MPI_COMM_NULL ? "MPI_COMM_NULL" : communicator_of(comm).core->name;
    required(resultlen, "resultlen") =
        copy_text(text, &required(comm_name, "comm_name"), MPI_MAX_OBJECT_NAME);
  });
}

PLAIT_API(Comm_set_info) {
  return engine_call({function, comm}, [&] {
    Communicator& target = communicator_of(comm);
    if (const Info* hints = hints_of(info)) target.accept_hints(*hints);
  });
}

PLAIT_API(Comm_get_info) {
  return engine_call({function, comm}, [&] {
    InfoEntries entries = communicator_of(comm).hints();
    if (comm == MPI_COMM_WORLD) {
      for (auto& entry : process.world->runtime.rail_info()) entries.push_back(std::move(entry));
    }
    required(info_used, "info_used") = hand_out_info(std::move(entries));
  });
}

PLAIT_API(Comm_free) { return free_communicator(function, comm, false); }
PLAIT_API(Comm_disconnect) { return free_communicator(function, comm, true); }

}  // namespace plait::api
