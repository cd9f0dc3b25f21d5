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
  // For a spawn that has started and cannot be connected: its job is ended when the line is destroyed. So it
  // is too if an exception destroys the line, or if the last news was a failure.
  virtual void give_up() {}
};

// What Plait's mpirun does for a rank beyond PMI. A rank of any other launcher, or of none, starts an mpirun
// of its own for its first spawn. Any thread may call these.
class LauncherService {
 public:
  // `environment` must outlive it.
  LauncherService(const Environment& environment, bool is_under_mpirun);
  LauncherService(const LauncherService&) = delete;
  // The process leaves MPI in good order. So its exit will wait for the jobs of its own mpirun, not end them.
  ~LauncherService();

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
  // Where faults are tolerated: every death among mpirun's jobs, earlier ones included. By then the process
  // has stopped for good.
  std::unique_ptr<NewsLine<Death>> watch_deaths();

  // Exits, and has mpirun print the cause. Where faults are tolerated, that is a death like any other.
  [[noreturn]] void end_this_rank(std::string_view cause) const noexcept;

 private:
  std::string variable(std::string_view name) const;
  ProcessName own_name() const;

  const Environment& environment_;
  std::optional<JobName> job_;
};

}  // namespace plait
