! Calls one function through two bindings in turn, whose frames differ.
subroutine through_f08()
  use mpi_f08
  call MPI_Barrier(MPI_COMM_WORLD)
end subroutine

program sites
  use mpi
  integer :: round, error, total
  call MPI_Init(error)
  do round = 1, 100
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (mod(round, 4) == 0) call through_f08()
    if (mod(round, 10) == 0) call MPI_Allreduce(round, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end program
