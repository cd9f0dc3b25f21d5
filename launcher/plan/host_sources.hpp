#pragma once

#include <optional>
#include <set>

#include "launcher/plan/batch_job.hpp"
#include "launcher/plan/host_file.hpp"

namespace plait {

struct ProgramHosts {
  HostList list;
  bool keeps_order = false;  // ranks follow its entries; else each host's ranks are consecutive
};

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
  HostList hosts_of_rank_file(const HostList& given);
  HostList read_file(const std::string& path, const ProgramRequest& program, const RelativeHosts& relative);
  // Counts in `pool`, or in the default hosts if that is empty.
  RelativeHosts relative_to(const HostList& pool);
  std::vector<Host> empty_hosts(std::string_view name, const HostList& pool);
  int local_slots() const;

  CommandLine& line_;
  const Environment& environment_;
  const Machine& machine_;
  const BatchJob& batch_job_;
  std::optional<ProgramHosts> default_hosts_;
  std::set<std::string> used_;  // by earlier programs and entries, for +e
  bool has_noted_bare_name_ = false;
};

}  // namespace plait
