// The ways in which a leader finds that of another job. Each throws if it cannot even begin.
#pragma once

#include <memory>
#include <optional>

#include "collectives/joining.hpp"
#include "joining/port.hpp"
#include "runtime/launcher_service.hpp"

namespace plait::joining {

using Line = std::unique_ptr<coll::LeaderLine>;

// Without a `timeout`, each waits for the other side for as long as that takes.
Line line_from_port(std::shared_ptr<Port> port, std::optional<Duration> timeout);
Line line_to_port(std::string_view name, const Settings& settings, std::optional<Duration> timeout);
// The socket stays the program's.
Line line_over_socket(int socket);
// Has the launcher start a job, which connects to this rank. Then `ranks_started` has each program's.
Line line_to_new_job(std::vector<SpawnedProgram> programs, LauncherService& launcher,
                     const Settings& settings, std::vector<int>* ranks_started);
// For a leader that cannot begin, and whose group must hear of that.
Line broken_line(const Fault& fault);

}  // namespace plait::joining
