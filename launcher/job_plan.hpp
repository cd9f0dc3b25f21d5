#pragma once

// The plain values that pass from planning a job (launcher/plan) to starting and supervising it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/environment.hpp"
#include "base/file_descriptor.hpp"
#include "launcher/binding_request.hpp"
#include "launcher/output_request.hpp"

namespace plait {

enum class LauncherKind : std::uint8_t { local, ssh, slurm, pbs, grid_engine, lsf, flux };
enum class AbiChoice : std::uint8_t { automatic, standard, mpich, openmpi, none };

// One of the programs between the colons of a command line.
struct Program {
  std::vector<std::string> arguments;  // the first names the program
  Environment variables;               // laid over the job's environment
  std::string directory;  // absolute; empty: mpirun's own, or the home folder of a host without it
  std::vector<std::string> search_path;       // folders that are searched for the program before PATH
  std::vector<std::string> hidden_variables;  // taken out of the ranks' environment
};

struct RankPlan {
  int rank = 0;
  int program = 0;  // index into JobPlan::programs
};

// What a scheduler says of the threads that a host's ranks should run.
struct ThreadGrant {
  enum class PbsCount : std::uint8_t { none, per_chunk, per_rank };

  PbsCount pbs_count = PbsCount::none;  // what PBS's OMP_NUM_THREADS on that host stands for
  int cpus = 0;                         // that the job has there; 0: not known
  int cpus_per_task = 0;                // of its group in a heterogeneous Slurm job; 0: not known
};

struct HostPlan {
  std::string name;       // as the allocation spells it; an IPv6 literal has no brackets
  std::string user;       // empty: the remote shell's default
  int ssh_port = 0;       // 0: the remote shell's default
  std::string interface;  // `ifhn=`: the name or address by which its ranks are reached over TCP; empty: any
  bool is_local = false;
  std::vector<RankPlan> ranks;  // rising, never empty
  std::vector<CpuList> pinned;  // for each of them, if a rank file placed them

  // How the scheduler knows the host.
  std::string node_name;
  int node_file_line =
      0;               // its first entry in the scheduler's own list, from 0; under Flux, its broker's rank
  int het_group = -1;  // of a heterogeneous Slurm job

  // Without a value, the daemon's own environment says which GPUs the host has.
  std::optional<std::vector<std::string>> gpus;
  bool gpus_are_devices = false;  // they are the numbers of /dev/nvidia*, some of which a cgroup may hide
  ThreadGrant threads;
  std::vector<std::string> own_variables;  // where the daemon has one of these, its value wins over mpirun's
};

struct JobPlan {
  std::vector<Program> programs;
  std::vector<HostPlan> hosts;  // at most one is local; together they hold ranks 0 to size - 1
  int size = 0;
  int slots = 0;                 // of the whole allocation
  bool slots_are_cores = false;  // those of mpirun's host, which nobody has counted; `slots` is then `size`

  std::uint64_t launcher_id = 0;  // random; with `number`, it is the job's JobName
  int number = 0;                 // 0: the job of the command line; the others are spawned
  std::string directory;          // a spawned job's; empty: mpirun's own
  std::string parent_port;        // a spawned job's
  bool tolerates_faults = false;

  // mpirun's environment, with foreign settings and options such as --mca or --profile put in as PLAIT_*.
  // mpirun reads its own Settings from it. Daemons leave out what describes mpirun's host alone.
  Environment environment;

  LauncherKind launcher = LauncherKind::local;  // `local` starts the daemons of all hosts here
  Environment starter_variables;                // laid over `environment` for the scheduler's remote shell
  BindingRequest binding;
  AbiChoice abi = AbiChoice::automatic;
  OutputRequest output;
  int stdin_rank = 0;    // -1: none
  Duration timeout{};    // zero: none
  bool dry_run = false;  // print each rank's host, cores and GPUs, and start nothing
};

// What a command line asks for.
struct Invocation {
  std::optional<JobPlan> job;         // empty for --help and --version
  std::string text;                   // for standard output
  std::vector<std::string> warnings;  // a line each, for standard error
};

// What one rank gets on its host.
struct RankResources {
  std::vector<int> cpus;    // the kernel's numbers, rising; empty: not bound
  Environment variables;    // such as CUDA_VISIBLE_DEVICES
  std::string description;  // for --dry-run and --report-bindings, such as "cores 0-1, GPUs 2"
};

struct HostResources {
  std::vector<RankResources> ranks;    // in the order of HostPlan::ranks
  std::vector<FileDescriptor> claims;  // keep other jobs off these cores for as long as they are open
  std::vector<std::string> warnings;
  std::string thread_note;  // other hosts may have the like, and the job shows only one
};

// Called by each host's daemon, with the environment that it was started in. Throws Error.
HostResources assign_resources(const HostPlan& host, const BindingRequest& request,
                               const Environment& daemon_environment);

// For --dry-run, on mpirun's host: another host is taken to have the same cores, but never the same GPUs.
HostResources preview_resources(const HostPlan& host, const JobPlan& job);

}  // namespace plait
