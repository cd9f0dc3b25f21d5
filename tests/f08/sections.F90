! Array sections as buffers, on three ranks. Each case changes `a` through MPI and `model` by assignment, so
! that a stray write shows too. Without PLAIT, it leaves out what gfortran copies for MPICH's module.
module checks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  integer :: rank, ranks, left, right, code
  integer, asynchronous :: a(6, 6), b(6, 6)
  integer :: model(6, 6)
  type(MPI_Request) :: requests(2)
  type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
  type(MPI_Datatype), parameter :: int = MPI_INTEGER
contains
#include "../abi/checks.inc"

  ! What a rank has in `b`.
  pure function of(owner)
    integer, intent(in) :: owner
    integer :: of(6, 6), i
    of = reshape([(100 * owner + i, i = 1, 36)], [6, 6])
  end function

  subroutine expect(what)
    character(*) :: what
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(a == model) .and. all(b == of(rank)), what)
    a = -1
    model = -1
  end subroutine

  subroutine messages()
    type(MPI_Datatype) :: alternate
    type(MPI_Status) :: status
    integer :: theirs(6, 6), count, round
    theirs = of(left)
    call MPI_Irecv(a(6:1:-2, 2:4), 9, int, left, 0, world, requests(1))
    call MPI_Isend(b(1:3, 1:6:2), 9, int, right, 0, world, requests(2))
    model(6:1:-2, 2:4) = theirs(1:3, 1:6:2)
    call expect('negative strides')

    call MPI_Isend(b(2, :), 4_MPI_COUNT_KIND, int, right, 0, world, requests(2))
    call MPI_Recv(a(1:5:2, ::2), 8, int, left, 0, world, status)
    call MPI_Get_count(status, int, count)
    model(1:5:2, 1) = theirs(2, 1:3)
    model(1, 3) = theirs(2, 4)
    call check(count == 4, 'the count of a short message')
    call expect('a count that ends inside a column')

    call MPI_Type_vector(3, 1, 2, int, alternate)
    call MPI_Type_commit(alternate)
    call MPI_Irecv(a(3, :), 1, alternate, left, 0, world, requests(1))
    call MPI_Type_free(alternate)
    a(3, 2) = 5
    call MPI_Isend(b(4:6, 2), 3, int, right, 0, world, requests(2))
    model(3, 1:5:2) = theirs(4:6, 2)
    model(3, 2) = 5
    call expect('a datatype with gaps')

    call MPI_Irecv(a(4:2:2, :), 0, int, left, 0, world, requests(1))
    call MPI_Isend(b(1, 3:2), 0, int, right, 0, world, requests(2))
    call expect('empty sections')

    call MPI_Irecv(a(2, 2), 3, int, left, 0, world, requests(1))
    call send_assumed_size(b)
    model(2:4, 2) = theirs(1:3, 1)
    call expect('a scalar and an assumed size')

    call MPI_Recv_init(a(5, :), 6, int, left, 0, world, requests(1))
    call MPI_Send_init(a(1, :), 6, int, right, 0, world, requests(2))
    do round = 1, 2
      a(1, :) = round + rank
      call MPI_Startall(2, requests)
      model(1, :) = round + rank
      model(5, :) = round + left
      call expect('persistent requests')
    end do
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))

    call MPI_Precv_init(a(::2, 1:4), 2, 6_MPI_COUNT_KIND, int, left, 0, world, MPI_INFO_NULL, requests(1))
    call MPI_Psend_init(b(5:6, :), 3, 4_MPI_COUNT_KIND, int, right, 0, world, MPI_INFO_NULL, requests(2))
    call MPI_Startall(2, requests)
    call MPI_Pready_range(0, 2, requests(2))
    model(::2, 1:4) = reshape(theirs(5:6, :), [3, 4])
    call expect('partitions')
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
  end subroutine

  subroutine send_assumed_size(array)
    integer, asynchronous :: array(6, 0:*)
    call MPI_Isend(array, 3, int, right, 0, world, requests(2))
  end subroutine

  subroutine large_message()
    integer, allocatable, asynchronous :: big(:, :)
    integer :: i
    allocate (big(3, 200000))
    big = spread([(i + rank, i = 1, 200000)], 1, 3)
    call MPI_Irecv(big(3, 200000:1:-1), 200000, int, left, 0, world, requests(1))
    call MPI_Isend(big(1, :), 200000, int, right, 0, world, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(big(2, :) + big(3, :) == 200001 + rank + left), 'a large message')
  end subroutine

  subroutine reductions()
    integer :: total(6, 6), round
    logical :: is_done
    total = of(0) + of(1) + of(2)
    call MPI_Iallreduce(b(1, :), a(6:1:-2, 3:6:3), 5, int, MPI_SUM, world, requests(1))
    a(2, 6) = 8
    model(6:1:-2, 3:6:3) = reshape([total(1, 1:5), 8], [3, 2])
    is_done = .false.
    do while (.not. is_done)
      call MPI_Request_get_status(requests(1), is_done, MPI_STATUS_IGNORE)
    end do
    call check(all(a == model), 'a result that has only been looked at')
    call expect('a reduction between two shapes')

    call MPI_Allreduce_init(MPI_IN_PLACE, a(2, :), 6, int, MPI_MAX, world, MPI_INFO_NULL, requests(1))
    do round = 1, 2
      a(2, :) = round * rank
      call MPI_Start(requests(1))
      model(2, :) = round * 2
      call expect('a persistent reduction in place')
    end do
    call MPI_Request_free(requests(1))

    call MPI_Ireduce_scatter(b(3, :), a(1, :rank + 1), [1, 2, 3], int, MPI_SUM, world, requests(1))
    model(1, :rank + 1) = total(3, rank * (rank + 1) / 2 + 1:(rank + 1) * (rank + 2) / 2)
    call expect('reduce_scatter')

    a(4, :) = b(4, :)
    model(4, :) = b(4, :)
    call MPI_Reduce_scatter_block(MPI_IN_PLACE, a(4, :), 2, int, MPI_SUM, world)
    model(4, :) = [total(4, 2 * rank + 1:2 * rank + 2), a(4, 3:)]
    call expect('reduce_scatter_block in place')

    call MPI_Reduce_local(b(1, :), a(::2, 1:2), 6, int, MPI_SUM)
    model(::2, 1:2) = reshape(b(1, :) - 1, [3, 2])
    call expect('reduce_local')
  end subroutine

  subroutine collectives()
    integer, parameter :: counts(3) = [2, 0, 1], places(3) = [3, -9, 0], ones(3) = 1, bytes(3) = [16, 0, 8]
    type(MPI_Datatype), parameter :: types(3) = int
    type(MPI_Comm) :: half, across, ring
    ! Only the root needs room.
    call MPI_Igatherv(b(1, :), counts(rank + 1), int, a(1:3:2, :merge(3, 2, rank == 1)), counts, places, int, 1, &
                      world, requests(1))
    if (rank == 1) model(1:3:2, :3) = reshape([201, -1, -1, 1, 7, -1], [2, 3])
    call expect('gatherv')

    call MPI_Iscatter(b(::2, :2), 2, int, a(6, 5:), 2, int, 0, world, requests(1))
    model(6, 5:) = [1, 3] + 4 * rank
    call expect('scatter')

    call MPI_Ialltoallw(b(1, :), ones, bytes, types, a(2, :), ones, bytes, types, world, requests(1))
    model(2, [5, 1, 3]) = [0, 100, 200] + 1 + 6 * bytes(rank + 1) / 4
    call expect('alltoallw')

    call MPI_Comm_split(world, min(rank, 1), 0, half)
    call MPI_Intercomm_create(half, 0, world, 1 - min(rank, 1), 0, across)
    call MPI_Igather(b(1, :), 3, int, a(::2, :2), 3, int, merge(MPI_ROOT, 0, rank == 0), across, requests(1))
    if (rank == 0) model(::2, :2) = reshape([101, 107, 113, 201, 207, 213], [3, 2])
    call expect('an intercommunicator')

    call MPI_Cart_create(world, 1, [3], [.false.], .false., ring)
    call MPI_Ineighbor_allgather(b(1, :), 2, int, a(5, :4), 2, int, ring, requests(1))
    if (rank > 0) model(5, 1:2) = [1, 7] + 100 * left
    if (rank < 2) model(5, 3:4) = [1, 7] + 100 * right
    call expect('neighbours')
  end subroutine

  ! Programs allocate a buffer only at the root. The others' descriptors then hold anything.
  subroutine missing_arrays()
    integer, pointer :: gathered(:, :)
    call c_f_pointer(c_null_ptr, gathered, [2_c_long**40, 2_c_long**40])
    gathered => gathered(::2, ::2)
    if (rank == 0) allocate (gathered(1, 3))
    call MPI_Gather(rank, 1, int, gathered, 1, int, 0, world)
    if (rank == 0) call check(all(gathered(1, :) == [0, 1, 2]), 'an array that only the root has')
  end subroutine

  subroutine packing()
    integer(MPI_ADDRESS_KIND) :: position
    integer :: packed(2, 6)
    position = 0
    call MPI_Pack_external('external32', b(2, :), 6, int, packed(1, :), 24_MPI_ADDRESS_KIND, position)
    position = 0
    call MPI_Unpack_external('external32', packed(1, :), 24_MPI_ADDRESS_KIND, position, a(3, 6:1:-1), 6, int)
    model(3, 6:1:-1) = b(2, :)
    call expect('packing')
  end subroutine

  subroutine windows()
    integer, asynchronous :: exposed(6)
    integer :: theirs(6, 6)
    type(MPI_Win) :: win
    exposed = 1000
    call MPI_Win_create(exposed, 24_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, world, win)
    call MPI_Win_fence(0, win)
    call MPI_Get_accumulate(b(1, :), 6, int, a(1, :), 6, int, right, 0_MPI_ADDRESS_KIND, 6, int, MPI_SUM, win)
    call MPI_Win_fence(0, win)
    call MPI_Get(a(2:6:2, 6:5:-1), 6, int, left, 0_MPI_ADDRESS_KIND, 6, int, win)
    call MPI_Get_accumulate(b(1, :), 9, MPI_DATATYPE_NULL, a(3, :), 6, int, left, 0_MPI_ADDRESS_KIND, 6, int, MPI_NO_OP, win)
    call MPI_Win_fence(0, win)
    call MPI_Win_free(win)
    theirs = of(right)
    model(1, :) = 1000
    model(2:6:2, 6:5:-1) = reshape(theirs(1, :) + 1000, [3, 2])
    model(3, :) = theirs(1, :) + 1000
    call expect('windows')
  end subroutine

  subroutine files(representation)
    character(*) :: representation
    type(MPI_File) :: file
    integer :: theirs(6, 6)
    call MPI_File_open(world, 'sections.data', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                       MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, int, int, representation, MPI_INFO_NULL)
    call MPI_File_iwrite_at(file, 6_MPI_OFFSET_KIND * rank, b(4, :), 6, int, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call MPI_File_sync(file)
    call MPI_Barrier(world)
    call MPI_File_read_at_all_begin(file, 6_MPI_OFFSET_KIND * left, a(::2, 1:6:5), 6, int)
    call MPI_File_read_at_all_end(file, a(::2, 1:6:5), MPI_STATUS_IGNORE)
    theirs = of(left)
    model(::2, 1:6:5) = reshape(theirs(4, :), [3, 2])
    call expect(representation)
    call MPI_File_write_all(file, b(1, :), merge(7, 6, rank == 1), int, MPI_STATUS_IGNORE, code)
    call check(code /= MPI_SUCCESS, 'no rank waits for one whose section is too short')
    call MPI_File_close(file)
  end subroutine

  subroutine refusals()
    type(MPI_Comm) :: self, copy
    type(MPI_Win) :: win
    call MPI_Comm_dup(MPI_COMM_SELF, self)
    call MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN)
    call MPI_Irecv(a(1, :), 7, int, 0, 0, self, requests(1), code)
    call check(class_of(code) == MPI_ERR_COUNT, 'a count beyond the section')
    call MPI_Gatherv(b, 1, int, a(1, :), [1], [-1], int, 0, self, code)
    call check(class_of(code) == MPI_ERR_COUNT, 'a displacement before the section')
    call MPI_Win_create(a(1, :), 24_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, self, win, code)
    call check(class_of(code) == MPI_ERR_BUFFER, 'a window with gaps')
    call MPI_Psend_init(b(1:3, :), 9, 2_MPI_COUNT_KIND, int, 0, 0, self, MPI_INFO_NULL, requests(1), code)
    call check(class_of(code) == MPI_ERR_BUFFER, 'partitions of several shapes')
    call MPI_Comm_dup(world, copy)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN)
    if (rank == 1) then
      call MPI_Ibcast(a(1, :), 6, int, 0, copy, requests(2))
      requests(1) = requests(2)
      call MPI_Request_free(requests(1), code)
      call check(class_of(code) == MPI_ERR_REQUEST, 'freeing an operation on a copy')
    end if
    call MPI_Barrier(world)
    if (rank /= 1) call MPI_Ibcast(a(1, :), 6, int, 0, copy, requests(2))
    requests(1) = MPI_REQUEST_NULL
    call expect('refused calls')
  end subroutine

#ifdef PLAIT
  subroutine components()
    type particle
      integer :: id
      real(8) :: mass
      character(5) :: name
    end type
    type(particle), asynchronous :: p(4)
    integer :: i
    p = [(particle(rank + i, 0, 'abcde'), i = 1, 4)]
    call MPI_Irecv(p(4:1:-1)%id, 2, int, left, 0, world, requests(1))
    call MPI_Isend(p%id, 2, int, right, 0, world, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    p%mass = rank
    call MPI_Iallreduce(MPI_IN_PLACE, p%mass, 4, MPI_DOUBLE_PRECISION, MPI_SUM, world, requests(1))
    if (rank == 0) p%name = 'vwxyz'
    call MPI_Ibcast(p%name(2:3), 8, MPI_CHARACTER, 0, world, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(p%id == [rank + 1, rank + 2, left + 2, left + 1]) .and. all(nint(p%mass) == 3), 'components')
    call check(rank == 0 .or. all(p%name == 'awxde'), 'substrings')
  end subroutine

  subroutine negate(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer(MPI_COUNT_KIND) :: count, position, extra_state
    integer :: ierror
    integer, pointer :: user(:), stored(:)
    call c_f_pointer(userbuf, user, [position + count])
    call c_f_pointer(filebuf, stored, [count])
    stored = -user(position + 1:)
  end subroutine

  subroutine four_bytes(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror
    extent = 4
  end subroutine

  subroutine registered_representation()
    type(MPI_File) :: file
    call MPI_Register_datarep_c('negated', MPI_CONVERSION_FN_NULL_C, negate, four_bytes, 0_MPI_ADDRESS_KIND)
    call MPI_File_open(world, 'negated.data', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                       MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 24_MPI_OFFSET_KIND * rank, int, int, 'negated', MPI_INFO_NULL)
    call MPI_File_write(file, b(2, :), 6, int, MPI_STATUS_IGNORE)
    call MPI_File_iread_at(file, 0_MPI_OFFSET_KIND, a(3, :), 6, int, requests(1))
    model(3, :) = -b(2, :)
    call expect('a registered representation')
    call MPI_File_read_all_begin(file, a(3, :), 6, int, code)
    call check(class_of(code) == MPI_ERR_BUFFER, 'a split collective on a copy')
    call MPI_File_close(file)
  end subroutine
#endif
end module

program sections
  use checks
  call MPI_Init()
  call MPI_Comm_rank(world, rank)
  call MPI_Comm_size(world, ranks)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  a = -1
  model = -1
  b = of(rank)
  requests = MPI_REQUEST_NULL
  call check(MPI_SUBARRAYS_SUPPORTED, 'the promise')
  call messages()
  call large_message()
  call reductions()
  call collectives()
  call missing_arrays()
  call packing()
  call windows()
  call files('native')
  call files('external32')
  call refusals()
#ifdef PLAIT
  call components()
  call registered_representation()
#endif
  print '(a)', 'passed'
  call MPI_Finalize()
end program
