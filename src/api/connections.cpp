// Ports, published names, and the joining of jobs that were started apart.
#include "api/communicators.hpp"
#include "api/engine_entry.hpp"
#include "api/objects/meeting.hpp"
#include "api/objects/world.hpp"
#include "base/text.hpp"

namespace plait::api {
namespace {

std::optional<Duration> timeout_in(MPI_Info info) {
  const Info* hints = hints_of(info);
  const std::optional<std::string> text = hints != nullptr ? hints->get("timeout") : std::nullopt;
  if (!text) return std::nullopt;
  constexpr double longest = 1e9;
  const double seconds = parse_number<double>(trim(*text)).value_or(-1);
  if (!(seconds >= 0))
    fail(ErrorClass::info_value, "the info key timeout is '{}', not a number of seconds", *text);
  return from_seconds(std::min(seconds, longest));
}

void connect_through(FunctionRef<joining::Line> open_line, int root, MPI_Comm comm, MPI_Comm* result) {
  const Communicator& local = communicator_of(comm);
  required(result, "the new communicator") = MPI_COMM_NULL;
  *result = hand_out_communicator(meet(local, root, open_line), local);
}

void give_port_name(std::string_view name, char* out) {
  if (name.size() >= MPI_MAX_PORT_NAME)
    fail(ErrorClass::name, "the port's name is longer than MPI_MAX_PORT_NAME");
  copy_text(name, out, MPI_MAX_PORT_NAME);
}

}  // namespace

PLAIT_API(Open_port) {
  return engine_call({function}, [&] {
    hints_of(info);
    required(port_name, "port_name");
    give_port_name(process.world->joining.open_port(), port_name);
  });
}

PLAIT_API(Close_port) {
  return engine_call({function}, [&] { process.world->joining.close_port(text_of(port_name, "port_name")); });
}

PLAIT_API(Comm_accept) {
  const auto open_line = [&] {
    return joining::line_from_port(process.world->joining.port_named(text_of(port_name, "port_name")),
                                   timeout_in(info));
  };
  return engine_call({function, comm, root}, [&] { connect_through(open_line, root, comm, newcomm); });
}

PLAIT_API(Comm_connect) {
  const auto open_line = [&] {
    return joining::line_to_port(text_of(port_name, "port_name"), process.engine->job().settings(),
                                 timeout_in(info));
  };
  return engine_call({function, comm, root}, [&] { connect_through(open_line, root, comm, newcomm); });
}

PLAIT_API(Comm_join) {
  return engine_call({function}, [&] {
    connect_through([fd] { return joining::line_over_socket(fd); }, 0, MPI_COMM_SELF, intercomm);
  });
}

PLAIT_API(Publish_name) {
  return engine_call({function}, [&] {
    hints_of(info);
    process.world->joining.names().publish(text_of(service_name, "service_name"),
                                           text_of(port_name, "port_name"));
  });
}

PLAIT_API(Unpublish_name) {
  return engine_call({function}, [&] {
    hints_of(info);
    process.world->joining.names().unpublish(text_of(service_name, "service_name"),
                                             text_of(port_name, "port_name"));
  });
}

PLAIT_API(Lookup_name) {
  return engine_call({function}, [&] {
    hints_of(info);
    give_port_name(process.world->joining.names().look_up(text_of(service_name, "service_name")),
                   &required(port_name, "port_name"));
  });
}

}  // namespace plait::api
