/* For programs that were written for Open MPI, which keeps its extensions here. Plait's mpi.h has the MPIX_
 * names already. */
#ifndef PLAIT_MPI_EXT_H
#define PLAIT_MPI_EXT_H

#include "mpi.h"

/* What such programs test before they use fault tolerance. */
#define OMPI_HAVE_MPI_EXT_FTMPI 1
#define OMPI_HAVE_MPIX_COMM_ACK_FAILED 1
#define OMPI_HAVE_MPIX_COMM_GET_FAILED 1

#endif
