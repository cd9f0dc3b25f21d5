#pragma once

#include <optional>
#include <set>

#include "launcher/plan/hosts/host_file.hpp"
#include "launcher/plan/schedulers/batch_job.hpp"

namespace plait {

struct ProgramHosts {
  HostList list;
  bool keeps_order = false;   // ranks follow its entries; else each host's ranks are consecutive
  bool is_as_before = false;  // the list is empty, and stands for that of the program before
  bool is_fallback = false;   // nobody has named a host, so it is this one
};

// How many ranks the cores of mpirun's host hold.
int slots_of_cores(const BindingRequest& binding, const Machine& machine);
// Counting takes a millisecond or more, so it is left out where the ranks are counted already.
bool leaves_cores_uncounted(const CommandLine& line);

// Where a job's hosts come from: options, files, the scheduler, or else this host alone.
class HostSources {
 public:
  // Notes go to the warnings of `line`.
  HostSources(CommandLine& line, const Environment& environment, const Machine& machine,
              const BatchJob& batch_job)
      : line_(line), environment_(environment), machine_(machine), batch_job_(batch_job) {}

  // For each program. An empty list shares the hosts of the others.
  std::vector<ProgramHosts> for_programs();

 private:
  ProgramHosts own_hosts(const ProgramRequest& program);
  const ProgramHosts& default_hosts();
  ProgramHosts find_default_hosts();
  std::optional<HostList> read_default_file(std::string_view variable, bool may_fail);
  HostList hosts_of_rank_file(const HostList& given);
  HostList parse_file(std::string_view text, std::string_view path, const ProgramRequest& program,
                      const RelativeHosts& relative);
  // Counts in `pool`, or in the default hosts if that is empty. `pool` must outlive the result.
  RelativeHosts relative_to(const HostList& pool);
  std::vector<Host> empty_hosts(std::string_view name, const HostList& pool);

  CommandLine& line_;
  const Environment& environment_;
  const Machine& machine_;
  const BatchJob& batch_job_;
  std::optional<ProgramHosts> default_hosts_;
  HostList last_file_;  // in which +n0 counts, for its program and the later ones
  std::string last_path_;
  std::set<std::string> used_;  // by earlier programs and entries, for +e
  bool has_taken_empty_hosts_ = false;
  bool has_noted_bare_name_ = false;
};

}  // namespace plait
