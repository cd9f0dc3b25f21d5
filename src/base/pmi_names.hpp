#pragma once

// How a process finds Plait's daemon without PMI_FD. The audit library includes this too.

#include <string_view>

namespace plait {

// The daemon also listens on this abstract Unix socket. A caller sends one line, with `pmiid=<rank>`:
// - `cmd=initack` asks to become the rank, as after a wrapper that has closed PMI_FD.
// - `cmd=plait_warning topic=<word>` is followed by a text for the user.
// - `cmd=plait_file` is followed by the path of a library or program that may hold another MPI.
inline constexpr std::string_view pmi_socket_variable = "PLAIT_JOB_PMI_SOCKET";
inline constexpr std::string_view two_interfaces_topic = "two-interfaces";

// That name begins so, and the daemon's end of each PMI_FD has a name that begins with that name. On such a
// socket, a process without variables sends `cmd=plait_variables` to get them, or else `cmd=plait_alone`.
inline constexpr std::string_view pmi_socket_prefix = "plait-pmi-";

}  // namespace plait
