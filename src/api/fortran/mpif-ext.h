! For programs that were written for Open MPI. Plait's mpif.h has the
! MPIX_ constants already.
