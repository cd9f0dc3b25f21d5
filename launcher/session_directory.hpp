#pragma once

#include <string>

#include "launcher/job_plan.hpp"

namespace plait {

// The new folder in which --set-cwd-to-session-dir starts the ranks. Files that they leave in it are kept.
class SessionDirectory {
 public:
  // Moves the job's programs there. A dry run makes no folder.
  explicit SessionDirectory(JobPlan& job);
  SessionDirectory(const SessionDirectory&) = delete;
  SessionDirectory& operator=(const SessionDirectory&) = delete;
  ~SessionDirectory();

 private:
  std::string path_;
};

}  // namespace plait
