#pragma once

#include <memory>
#include <optional>

#include "base/file_descriptor.hpp"
#include "base/service_messages.hpp"

namespace plait {

// Messages from mpirun, in order.
template <class News>
class NewsLine {
 public:
  virtual ~NewsLine() = default;
  // Readable when `next` may have something.
  virtual int descriptor() const = 0;
  // Never blocks. Throws if mpirun has gone.
  virtual std::optional<News> next() = 0;
};

// What Plait's mpirun does for a rank beyond PMI. A rank of any other launcher, or of none, starts an mpirun of
// its own for its first spawn. Any thread may call these.
class LauncherService {
 public:
  LauncherService(const Environment& environment, bool is_under_mpirun);

  // Empty under another launcher.
  std::optional<JobName> job_name() const;
  bool tolerates_faults() const;
  // Empty unless this job was spawned.
  std::string parent_port() const;
  // For MPI_UNIVERSE_SIZE. It is at least `job_size`.
  int universe_size(int job_size) const;

  // The first news comes when every new rank has entered MPI_Init, or the job cannot start. While the line is
  // open, a failure of the new job is news too, and ends no other job.
  std::unique_ptr<NewsLine<SpawnNews>> spawn(const SpawnRequest& request);
  // Where faults are tolerated: every death among mpirun's jobs, earlier ones included. By then the process has
  // stopped for good.
  std::unique_ptr<NewsLine<Death>> watch_deaths();
};

}  // namespace plait
