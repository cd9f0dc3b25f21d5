! What mpi_f08 has that the older bindings do not. MPI_4 and PLAIT add what Debian's modules lack.
module checks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  integer :: rank, ranks, left, right, handled = 0
contains
#include "../abi/checks.inc"

  subroutine messages()
    integer, asynchronous :: got(2)
    integer :: count, which
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: status, statuses(2)
    call MPI_Sendrecv([rank, 7], 2, MPI_INTEGER, right, 5, comm=MPI_COMM_WORLD, status=status, recvbuf=got, &
                      recvcount=2, recvtype=MPI_INTEGER, source=left, recvtag=MPI_ANY_TAG)
    call MPI_Get_count(status, MPI_INTEGER, count)
    call check(all([got, count, status%MPI_SOURCE, status%MPI_TAG] == [left, 7, 2, left, 5]), 'keywords')
    call MPI_Isend(rank, 1, MPI_INTEGER, right, 6, MPI_COMM_WORLD, requests(1))
    call MPI_Irecv(got, 2, MPI_INTEGER, left, 6, MPI_COMM_WORLD, requests(2))
    call check(requests(2) /= MPI_REQUEST_NULL, '/=')
    call MPI_Waitall(2, requests, statuses)
    call MPI_F_sync_reg(got)
    call check(requests(2) == MPI_REQUEST_NULL .and. statuses(2)%MPI_TAG == 6, 'statuses')
    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(2))
    call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE)
    call check(which == 2 .and. MPI_STATUS_IGNORE%MPI_SOURCE == 0, 'an ignored status')
  end subroutine

  subroutine sentinels()
    integer, volatile :: total
    integer :: in, out
    logical :: weighted
    integer(MPI_ADDRESS_KIND) :: address
    type(MPI_Datatype) :: absolute
    type(MPI_Comm) :: ring
    total = 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check(total == ranks, 'in place')
    total = rank + 40
    call MPI_Get_address(total, address)
    call MPI_Type_create_struct(1, [1], [MPI_Aint_add(address, 0_MPI_ADDRESS_KIND)], [MPI_INTEGER], absolute)
    call MPI_Type_commit(absolute)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD)
    call check(total == 41, 'bottom')
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [left], MPI_UNWEIGHTED, 1, [right], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., ring)
    call MPI_Dist_graph_neighbors_count(ring, in, out, weighted)
    call check(.not. weighted, 'unweighted')
  end subroutine

  subroutine spawning()
    type(MPI_Comm) :: child
    character(200) :: path
    call get_command_argument(0, path)
    call MPI_Comm_spawn(path, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, child, MPI_ERRCODES_IGNORE)
    call MPI_Comm_disconnect(child)
  end subroutine

  subroutine memory()
    type(c_ptr) :: attached, detached
    integer, pointer :: room(:)
    integer :: bytes
    call MPI_Alloc_mem(4000_MPI_ADDRESS_KIND, MPI_INFO_NULL, attached)
    call c_f_pointer(attached, room, [1000])
    call MPI_Buffer_attach(room, 4000)
    call MPI_Buffer_detach(detached, bytes)
    call check(c_associated(attached, detached) .and. bytes == 4000, 'the detached address')
    call MPI_Free_mem(room)
    call MPI_Sizeof([1d0, 2d0], bytes, handled)
    call check(bytes == 8 .and. MPI_Wtick() > 0, 'sizeof')
  end subroutine

  subroutine keep_left(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: from(:), to(:)
    call c_f_pointer(invec, from, [len])
    call c_f_pointer(inoutvec, to, [len])
    if (datatype == MPI_INTEGER) to = from
  end subroutine

  subroutine note_error(comm, error_code)
    type(MPI_Comm) :: comm
    integer :: error_code
    if (comm /= MPI_COMM_WORLD) handled = class_of(error_code)
  end subroutine

  subroutine callbacks()
    type(MPI_Op) :: op
    type(MPI_Comm) :: copy
    type(MPI_Errhandler) :: handler
    integer :: first, key
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    call MPI_Op_create(keep_left, .false., op)
    call MPI_Allreduce(rank + 10, first, 1, MPI_INTEGER, op, MPI_COMM_WORLD)
    call check(first == 10, 'an operation')
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, -5_MPI_ADDRESS_KIND)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy)
    call MPI_Comm_get_attr(copy, key, value, found)
    call check(found .and. value == -5, 'predefined callbacks')
    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(copy, handler)
    call MPI_Send(first, 1, MPI_INTEGER, ranks, 0, copy)
    call check(handled == MPI_ERR_RANK, 'an error without ierror')
  end subroutine

  subroutine polymorphism()
    class(*), allocatable :: one, other, copy
    allocate (one, source=MPI_COMM_WORLD)
    allocate (other, source=MPI_SUM)
    call check(.not. same_type_as(one, other) .and. storage_size(one) == 32, 'the tables of two types')
    allocate (copy, source=one)
    call check(same_type_as(one, copy), 'the table of one type')
  end subroutine

#ifdef MPI_4
  subroutine large_counts()
    type(MPI_Datatype) :: huge_type
    type(MPI_Status) :: status, copy
    integer(MPI_COUNT_KIND) :: bytes, counts(ranks)
    integer(MPI_ADDRESS_KIND) :: places(ranks)
    integer :: all_ranks(ranks), old(MPI_STATUS_SIZE), i
    call MPI_Type_contiguous(2_MPI_COUNT_KIND**32, MPI_INTEGER, huge_type)
    call MPI_Type_size(huge_type, bytes)
    call check(bytes == 2_MPI_COUNT_KIND**34, 'a large datatype')
    counts = 1
    places = [(ranks - i, i = 1, ranks)]
    call MPI_Allgatherv(rank, counts(1), MPI_INTEGER, all_ranks, counts, places, MPI_INTEGER, MPI_COMM_WORLD)
    call check(all(all_ranks == places), 'large counts and displacements')
    status%MPI_TAG = 9
    call MPI_Status_f082f(status, old)
    call MPI_Status_f2f08(old, copy)
    call check(old(MPI_TAG) == 9 .and. copy%MPI_TAG == 9, 'status conversions')
  end subroutine
#endif

#ifdef PLAIT
  subroutine keep_right(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer(MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
    call check(len == 1, 'the count of a large operation')
  end subroutine

  subroutine newest_calls()
    type(MPI_Op) :: op
    type(c_ptr) :: detached
    integer :: last, bytes
    call MPI_Op_create_c(keep_right, .false., op)
    call MPI_Allreduce(rank, last, 1, MPI_INTEGER, op, MPI_COMM_WORLD)
    call check(last == ranks - 1 .and. all([op, MPI_SUM] /= MPI_OP_NULL), 'a large operation')
    call MPI_Comm_attach_buffer(MPI_COMM_WORLD, MPI_BUFFER_AUTOMATIC, 0)
    call MPI_Comm_detach_buffer(MPI_COMM_WORLD, detached, bytes)
    call check(c_associated(detached, c_loc(MPI_BUFFER_AUTOMATIC)), 'the automatic buffer')
    last = 7 - rank
    call MPIX_Comm_agree(MPI_COMM_WORLD, last)
    call check(last == 4, 'an agreement')
  end subroutine
#endif
end module

#ifdef PLAIT
subroutine types_of_the_older_module()
  use mpi
  use mpi_f08, only: f08_status => MPI_Status
  use checks, only: check
  type(f08_status) :: status
  integer :: mpi_status(MPI_STATUS_SIZE), mpi_comm, mpi_request, ierror
  mpi_status = 3
  call MPI_Status_f2f08(f08_status=status, f_status=mpi_status, ierror=ierror)
  call check(status%MPI_TAG == 3, 'types beside use mpi')
end subroutine
#endif

program bindings
  use checks
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  integer :: length
  type(MPI_Comm) :: parent
  call MPI_Init()
  call MPI_Comm_get_parent(parent)
  if (parent /= MPI_COMM_NULL) then
    call check(command_argument_count() == 0, 'no arguments')
    call MPI_Comm_disconnect(parent)
    call MPI_Finalize()
    stop
  end if
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call PMPI_Comm_size(MPI_COMM_WORLD, ranks)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  call messages()
  call sentinels()
  call spawning()
  call memory()
  call callbacks()
  call polymorphism()
#ifdef MPI_4
  call large_counts()
#endif
#ifdef PLAIT
  call newest_calls()
  call types_of_the_older_module()
#endif
  call MPI_Get_library_version(version, length)
  print '(2a)', 'passed on ', version(:length)
  call MPI_Finalize()
end program
