#pragma once

#include "api/fortran/sentinels.hpp"

PLAIT_COMMON_BLOCK(mpipriv1_, 7)
PLAIT_COMMON_BLOCK(mpipriv2_, 6)
PLAIT_COMMON_BLOCK_OF(char, mpiprivc_, 4)
PLAIT_COMMON_BLOCK(mpifcmb5_, 1)
PLAIT_COMMON_BLOCK(mpifcmb9_, 1)
PLAIT_COMMON_BLOCK(mpifcmba_, 1)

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

}  // namespace plait::fortran
