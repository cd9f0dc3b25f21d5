#include "base/text.hpp"
#include "launcher/plan/hosts/host_file.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"

namespace plait {
namespace {

bool is_in_lsf_job(const Environment& environment) {
  return is_set(environment, "LSB_MCPU_HOSTS") || is_set(environment, "LSB_DJOB_HOSTFILE") ||
         is_set(environment, "LSB_HOSTS");
}

// `a 2 b 4`
Grant from_hosts_with_counts(const std::string& text) {
  const std::vector<std::string> words = split(text, " \t\n");
  if (words.size() % 2 != 0) fail("it is not of the form HOST SLOTS HOST SLOTS ...");
  HostList hosts;
  for (std::size_t i = 0; i < words.size(); i += 2)
    hosts.add({.name = words[i], .slots = parse_count(words[i + 1], "the slot count", 0)});
  return grant_of(std::move(hosts));
}

// `a a b b b b`
Grant from_host_of_each_slot(const std::string& text) {
  HostList hosts;
  for (const std::string& name : split(text, " \t\n")) hosts.add({.name = name});
  return grant_of(std::move(hosts));
}

// LSF leaves a variable out when it would be too long.
Grant read_lsf_grant(const Environment& environment, const Machine&) {
  if (is_set(environment, "LSB_MCPU_HOSTS"))
    return from_variable(environment, "LSB_MCPU_HOSTS", from_hosts_with_counts);
  if (is_set(environment, "LSB_DJOB_HOSTFILE"))
    return grant_of(from_variable(environment, "LSB_DJOB_HOSTFILE", read_host_file));
  return from_variable(environment, "LSB_HOSTS", from_host_of_each_slot);
}

std::string blaunch(const Environment& environment, const Machine& machine) {
  return command_in(value_of(environment, "LSF_BINDIR"), "blaunch", machine);
}

std::string lsf_obstacle(const Environment& environment, const Machine& machine, Notes&) {
  if (!is_set(environment, "LSB_JOBID")) return "LSB_JOBID is not set";
  return unless_found(blaunch(environment, machine), machine);
}

std::vector<std::string> lsf_shell(const HostPlan& host, const Environment& environment,
                                   const Machine& machine) {
  return {blaunch(environment, machine), "-n", host.node_name};
}

}  // namespace

const Scheduler lsf_scheduler = {.name = "LSF",
                                 .launcher = LauncherKind::lsf,
                                 .is_announced = is_in_lsf_job,
                                 .read_grant = read_lsf_grant,
                                 .obstacle = lsf_obstacle,
                                 .remote_shell = lsf_shell,
                                 .manners = {.passes_input = false, .joins_words = true}};

}  // namespace plait
