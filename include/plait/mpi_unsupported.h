/* The MPI functions that exist but always fail, each as
 * PLAIT_MPI_UNSUPPORTED(name, communicator whose error handler is called, (parameters)).
 * There are none. */
