! What differs between the interfaces: handles, statuses, predefined keys and the common blocks.
program sentinels
  use mpi
  integer :: total = 1, got, status(MPI_STATUS_SIZE), length, ierror
  integer(MPI_ADDRESS_KIND) :: highest_tag
  logical :: is_set
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: library
  call MPI_Init(ierror)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  call MPI_Sendrecv(total, 1, MPI_INTEGER, 0, 6, got, 1, MPI_INTEGER, 0, 6, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
  call MPI_Sendrecv(total, 1, MPI_INTEGER, 0, 7, got, 1, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_SELF, status, ierror)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, highest_tag, is_set, ierror)
  if (.not. is_set .or. highest_tag < 32767 .or. highest_tag > huge(0) .or. any(MPI_STATUS_IGNORE /= 0)) error stop
  call MPI_Get_library_version(library, length, ierror)
  print '(2i2, 2a)', got, status(MPI_TAG), ' on ', library(:5)
  call MPI_Finalize(ierror)
end program
