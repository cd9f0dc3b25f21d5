! The same calls through each of the three bindings, for tool.c to count.
#define CALLS \
  integer :: data(2, 2) = 0, got, key, ierror; \
  call MPI_Barrier(MPI_COMM_WORLD, ierror); \
  call PMPI_Barrier(MPI_COMM_WORLD, ierror); \
  call MPI_Bcast(data(1, :), 2, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror); \
  call PMPI_Bcast(data(1, :), 2, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror); \
  call MPI_Alltoallw(data, [1], [0], [MPI_INTEGER], got, [1], [0], [MPI_INTEGER], MPI_COMM_SELF, ierror); \
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND, ierror)

subroutine through_the_header()
  include 'mpif.h'
  CALLS
end subroutine

subroutine through_mpi()
  use mpi
  CALLS
end subroutine

subroutine through_mpi_f08()
  use mpi_f08
  CALLS
end subroutine

! A tool in Fortran replaces the standard's specific procedure.
#ifdef PLAIT
subroutine MPI_Reduce_local_f08ts(inbuf, inoutbuf, count, datatype, op, ierror)
  use mpi_f08, only: MPI_Datatype, MPI_Op, PMPI_Reduce_local
  type(*), intent(in) :: inbuf(..)
  type(*) :: inoutbuf(..)
  integer, intent(in) :: count
  type(MPI_Datatype), intent(in) :: datatype
  type(MPI_Op), intent(in) :: op
  integer, optional, intent(out) :: ierror
  print '(a, i0)', 'the tool saw a size of ', size(inoutbuf)
  call PMPI_Reduce_local(inbuf, inoutbuf, count, datatype, op, ierror)
end subroutine
#endif

program profiled
  use mpi_f08
  integer :: sums(5) = 1
  call MPI_Init()
  call through_the_header()
  call through_mpi()
  call through_mpi_f08()
  call MPI_Reduce_local([1, 2, 3], sums(5:1:-2), 3, MPI_INTEGER, MPI_SUM)
  if (any(sums /= [4, 1, 3, 1, 2])) error stop
  call MPI_Finalize()
end program
