program polymorphic
  use mpi_f08
  integer :: numbers(6) = 0
  call MPI_Init()
  call fill(numbers(::2))
  print '(6i2)', numbers
  call MPI_Finalize()
contains
  subroutine fill(buffer)
    class(*) :: buffer(:)
    call MPI_Sendrecv([1, 2, 3], 3, MPI_INTEGER, 0, 0, buffer, 3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
  end subroutine
end program
