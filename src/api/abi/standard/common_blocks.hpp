#pragma once

#include <mpi.h>

#include "api/fortran/sentinels.hpp"

PLAIT_COMMON_BLOCK(mpi_fortran_bottom_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_in_place_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_buffer_automatic_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_status_ignore_, MPI_F_STATUS_SIZE)
PLAIT_COMMON_BLOCK(mpi_fortran_statuses_ignore_, MPI_F_STATUS_SIZE)
PLAIT_COMMON_BLOCK(mpi_fortran_errcodes_ignore_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_unweighted_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_weights_empty_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_argv_null_, 1)
PLAIT_COMMON_BLOCK(mpi_fortran_argvs_null_, 1)

namespace plait::fortran {

inline constexpr int predefined_key_offset = 0;

inline constexpr Sentinels sentinels{.bottom = mpi_fortran_bottom_,
                                     .in_place = mpi_fortran_in_place_,
                                     .buffer_automatic = mpi_fortran_buffer_automatic_,
                                     .status_ignore = mpi_fortran_status_ignore_,
                                     .statuses_ignore = mpi_fortran_statuses_ignore_,
                                     .errcodes_ignore = mpi_fortran_errcodes_ignore_,
                                     .unweighted = mpi_fortran_unweighted_,
                                     .weights_empty = mpi_fortran_weights_empty_,
                                     .argv_null = mpi_fortran_argv_null_,
                                     .argvs_null = mpi_fortran_argvs_null_};
inline constexpr Sentinels f08_sentinels = sentinels;

}  // namespace plait::fortran
