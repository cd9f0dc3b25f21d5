/* A program of Open MPI's mpi_f08 copies one byte of each of these, and the loader warns if it finds more.
 * They have four in the other libraries, which programs name after this one. */
__attribute__((visibility("default"), weak)) char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;
