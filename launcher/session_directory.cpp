#include "launcher/session_directory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/system/paths.hpp"

namespace plait {

SessionDirectory::SessionDirectory(JobPlan& job) {
  const std::string here = current_directory();
  const std::string_view temporary = value_of(job.environment, "TMPDIR");
  // Other hosts are likelier to share the working folder.
  const std::string parent = std::ranges::all_of(job.hosts, &HostPlan::is_local)
                                 ? resolve_path(here, temporary.empty() ? "/tmp" : temporary)
                                 : here;
  path_ = parent + "/plait-session-XXXXXX";
  if (!job.dry_run && mkdtemp(path_.data()) == nullptr) fail_with_errno("make a session folder in " + parent);

  for (Program& program : job.programs) {
    const std::string origin = program.directory.empty() ? here : program.directory;
    std::string& name = program.arguments.front();
    if (name.find('/') != name.npos) name = resolve_path(origin, name);
    program.search_path.push_back(origin);
    for (std::string& folder : program.search_path) folder = resolve_path(origin, folder);
    program.directory = path_;
  }
}

SessionDirectory::~SessionDirectory() {
  if (rmdir(path_.c_str()) != 0 && errno == ENOTEMPTY) {
    std::fprintf(stderr, "mpirun: the ranks have left files in %s\n", path_.c_str());
  }
}

}  // namespace plait
