#include "launcher/start/host_variables.hpp"

#include <algorithm>
#include <span>

namespace plait {
namespace {

// A name that ends in `*` stands for all that begin with it.
constexpr std::string_view rank_variable_names[] = {"PMI_*",           "PMIX_NAMESPACE", "PMIX_RANK",
                                                    "PMIX_SERVER_*",   "PLAIT_JOB_*",    "OMPI_COMM_WORLD_*",
                                                    "MPI_LOCALRANKID", "MPI_LOCALNRANKS"};

constexpr std::string_view host_variable_names[] = {"HOST",
                                                    "HOSTNAME",
                                                    "DISPLAY",
                                                    "SSH_CLIENT",
                                                    "SSH_CONNECTION",
                                                    "SSH_TTY",
                                                    "SSH_AUTH_SOCK",
                                                    "KRB5CCNAME",
                                                    "XDG_RUNTIME_DIR",
                                                    "XDG_SESSION_ID",
                                                    "DBUS_SESSION_BUS_ADDRESS",
                                                    "CUDA_VISIBLE_DEVICES",
                                                    "NVIDIA_VISIBLE_DEVICES",
                                                    "ROCR_VISIBLE_DEVICES",
                                                    "HIP_VISIBLE_DEVICES",
                                                    "GPU_DEVICE_ORDINAL",
                                                    "ZE_AFFINITY_MASK",
                                                    "SLURMD_NODENAME",
                                                    "SLURM_NODEID",
                                                    "SLURM_LOCALID",
                                                    "SLURM_PROCID",
                                                    "SLURM_GTIDS",
                                                    "SLURM_TASK_PID",
                                                    "SLURM_TOPOLOGY_ADDR*",
                                                    "SLURM_CPUS_ON_NODE",
                                                    "SLURM_GPUS_ON_NODE",
                                                    "SLURM_JOB_GPUS",
                                                    "SLURM_SHARDS_ON_NODE",
                                                    "SLURM_STEP*",
                                                    "SLURM_CPU_BIND*",
                                                    "PBS_NODENUM",
                                                    "PBS_VNODENUM",
                                                    "PBS_TASKNUM",
                                                    "PBS_MOMPORT"};

// These describe the job's tasks or their streams, and would shrink, misplace or garble the daemons' step.
// Each has a twin for every group of a heterogeneous job.
constexpr std::string_view slurm_task_variable_names[] = {"SRUN_CPUS_PER_TASK*",
                                                          "SLURM_CPUS_PER_*",
                                                          "SLURM_TRES_*",
                                                          "SLURM_EXACT*",
                                                          "SLURM_EXCLUSIVE*",
                                                          "SLURM_HINT*",
                                                          "SLURM_GPUS",
                                                          "SLURM_GPUS_HET_*",
                                                          "SLURM_GPUS_PER_TASK*",
                                                          "SLURM_GPUS_PER_SOCKET*",
                                                          "SLURM_GPU_BIND*",
                                                          "SLURM_NTASKS_PER_*",
                                                          "SLURM_NCORES_PER_SOCKET",
                                                          "SLURM_NSOCKETS_PER_NODE",
                                                          "SLURM_MEM_PER_*",
                                                          "SLURM_MEM_BIND*",
                                                          "SLURM_HOSTFILE",
                                                          "SLURM_ARBITRARY_NODELIST*",
                                                          "SLURM_DISTRIBUTION*",
                                                          "SLURM_DIST_PLANESIZE*",
                                                          "SLURM_LABELIO",
                                                          "SLURM_STD*",
                                                          "SRUN_INPUT",
                                                          "SRUN_OUTPUT",
                                                          "SRUN_ERROR",
                                                          "SLURM_BCAST",
                                                          "SLURM_SEND_LIBS",
                                                          "SLURM_SRUN_MULTI"};

Environment without_names(Environment environment, std::span<const std::string_view> names) {
  std::erase_if(environment, [&](const auto& variable) {
    return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
      return name.ends_with('*') ? variable.first.starts_with(name.substr(0, name.size() - 1))
                                 : variable.first == name;
    });
  });
  return environment;
}

}  // namespace

Environment without_rank_variables(Environment environment) {
  return without_names(std::move(environment), rank_variable_names);
}

Environment without_host_variables(Environment environment) {
  return without_names(std::move(environment), host_variable_names);
}

Environment without_slurm_task_variables(Environment environment) {
  return without_names(std::move(environment), slurm_task_variable_names);
}

Environment overlay(Environment under, const Environment& over) {
  for (const auto& [name, value] : over) under[name] = value;
  return under;
}

}  // namespace plait
