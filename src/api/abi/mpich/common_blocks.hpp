#pragma once

#include "api/fortran/sentinels.hpp"

PLAIT_COMMON_BLOCK(mpipriv1_, 7)
PLAIT_COMMON_BLOCK(mpipriv2_, 6)
PLAIT_COMMON_BLOCK_OF(char, mpiprivc_, 4)
PLAIT_COMMON_BLOCK(mpifcmb5_, 1)
PLAIT_COMMON_BLOCK(mpifcmb9_, 1)
PLAIT_COMMON_BLOCK(mpifcmba_, 1)

// The variables of mpi_f08, which a program copies likewise.
PLAIT_COMMON_BLOCK(MPIR_F08_MPI_BOTTOM, 1)
PLAIT_COMMON_BLOCK(MPIR_F08_MPI_IN_PLACE, 1)
PLAIT_COMMON_BLOCK(MPIR_F08_MPI_STATUS_IGNORE_OBJ, 5)
PLAIT_COMMON_BLOCK(MPIR_F08_MPI_STATUSES_IGNORE_OBJ, 5)
PLAIT_COMMON_BLOCK(__mpi_f08_link_constants_MOD_mpi_buffer_automatic, 1)
PLAIT_COMMON_BLOCK(__mpi_f08_link_constants_MOD_mpi_errcodes_ignore, 1)
PLAIT_COMMON_BLOCK(__mpi_f08_link_constants_MOD_mpi_unweighted, 1)
PLAIT_COMMON_BLOCK(__mpi_f08_link_constants_MOD_mpi_weights_empty, 1)
PLAIT_COMMON_BLOCK_OF(char, __mpi_f08_link_constants_MOD_mpi_argv_null, 1)
PLAIT_COMMON_BLOCK_OF(char, __mpi_f08_link_constants_MOD_mpi_argvs_null, 1)

namespace plait::fortran {

// What Fortran's MPI_TAG_UB and its kin add to C's.
inline constexpr int predefined_key_offset = 1;

inline constexpr Sentinels sentinels{.bottom = &mpipriv1_[0],
                                     .in_place = &mpipriv1_[1],
                                     .buffer_automatic = mpifcmba_,
                                     .status_ignore = &mpipriv1_[2],
                                     .statuses_ignore = &mpipriv2_[0],
                                     .errcodes_ignore = &mpipriv2_[5],
                                     .unweighted = mpifcmb5_,
                                     .weights_empty = mpifcmb9_,
                                     .argv_null = &mpiprivc_[1],
                                     .argvs_null = &mpiprivc_[0]};

inline constexpr Sentinels f08_sentinels{
    .bottom = MPIR_F08_MPI_BOTTOM,
    .in_place = MPIR_F08_MPI_IN_PLACE,
    .buffer_automatic = __mpi_f08_link_constants_MOD_mpi_buffer_automatic,
    .status_ignore = MPIR_F08_MPI_STATUS_IGNORE_OBJ,
    .statuses_ignore = MPIR_F08_MPI_STATUSES_IGNORE_OBJ,
    .errcodes_ignore = __mpi_f08_link_constants_MOD_mpi_errcodes_ignore,
    .unweighted = __mpi_f08_link_constants_MOD_mpi_unweighted,
    .weights_empty = __mpi_f08_link_constants_MOD_mpi_weights_empty,
    .argv_null = __mpi_f08_link_constants_MOD_mpi_argv_null,
    .argvs_null = __mpi_f08_link_constants_MOD_mpi_argvs_null};

}  // namespace plait::fortran
