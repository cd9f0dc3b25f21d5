#pragma once

#include <memory>
#include <string_view>

#include "base/pmi_message.hpp"
#include "runtime/bootstrap.hpp"

namespace plait {

inline constexpr std::string_view launcher_remedy =
    "start the program with Plait's mpirun, `srun --mpi=pmi2`, `srun --mpi=pmix`, Hydra or Open MPI's mpirun";

std::unique_ptr<Bootstrap> start_alone();
std::unique_ptr<Bootstrap> join_through_pmi(const Environment& environment);
std::unique_ptr<Bootstrap> join_through_pmix();

// The processes that this one starts from now on may become its rank.
void give_up_place_in_job();

// Writes out what the program has printed, since an abort runs no exit handler.
void flush_standard_output();
// srun drops what is still on its way to it when a job step is aborted, such as the reason for the abort.
void let_output_reach_srun();

}  // namespace plait
