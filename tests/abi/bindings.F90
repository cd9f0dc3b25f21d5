! Every kind of argument that the Fortran bindings convert. USE_MODULE chooses `use mpi` over mpif.h.
module checks
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer, c_associated
#ifdef USE_MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: rank, ranks, left, right, ierror
  integer :: handled_code = 0, handled_object = 0, deleted = 0, deleted_from = -1
contains
#include "checks.inc"

  subroutine messages()
    integer :: got(2), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2), requests(2), count, message
    logical :: flag
    call MPI_Sendrecv([rank, 7], 2, MPI_INTEGER, right, 5, got, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, &
                      MPI_COMM_WORLD, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, count, ierror)
    call check(all([got, count, status(MPI_SOURCE), status(MPI_TAG)] == [left, 7, 2, left, 5]), 'status')
    call MPI_Barrier(MPI_COMM_WORLD, ierror)

    call MPI_Isend(rank, 1, MPI_INTEGER, right, 6, MPI_COMM_WORLD, requests(1), ierror)
    call MPI_Mprobe(left, 6, MPI_COMM_WORLD, message, MPI_STATUS_IGNORE, ierror)
    call MPI_Imrecv(got, 2, MPI_INTEGER, message, requests(2), ierror)
    call MPI_Waitall(2, requests, statuses, ierror)
    call check(all(requests == MPI_REQUEST_NULL) .and. message == MPI_MESSAGE_NULL, 'handles are written back')
    call check(statuses(MPI_TAG, 2) == 6 .and. all(MPI_STATUS_IGNORE == 0), 'statuses')

    call MPI_Irecv(got, 2, MPI_INTEGER, left, 99, MPI_COMM_WORLD, requests(1), ierror)
    call MPI_Cancel(requests(1), ierror)
    call MPI_Wait(requests(1), status, ierror)
    call MPI_Test_cancelled(status, flag, ierror)
    call check(flag, 'cancel')
  end subroutine

  subroutine positions()
    integer :: requests(100), indices(100), got, index, count
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(2), ierror)
    call MPI_Waitany(100, requests, index, MPI_STATUS_IGNORE, ierror)
    call check(index == 2, 'an index counts from one')
    call MPI_Waitany(100, requests, index, MPI_STATUS_IGNORE, ierror)
    call check(index == MPI_UNDEFINED, 'an undefined index')
    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(100), ierror)
    call MPI_Waitsome(100, requests, count, indices, MPI_STATUSES_IGNORE, ierror)
    call check(count == 1 .and. indices(1) == 100 .and. all(MPI_STATUSES_IGNORE == 0), 'indices count from one')
  end subroutine

  subroutine reductions()
    double precision :: located(2)
    complex :: number
    logical :: flag
    integer :: op, digits
    located = [dble(mod(rank, 2)), dble(rank)]
    call MPI_Allreduce(MPI_IN_PLACE, located, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, MPI_COMM_WORLD, ierror)
    call check(all(nint(located) == 1), 'in place, and maxloc')
    call MPI_Allreduce((1.0, 2.0), number, 1, MPI_COMPLEX, MPI_SUM, MPI_COMM_WORLD, ierror)
    call check(nint(aimag(number)) == 2 * ranks, 'complex')
    call MPI_Allreduce(rank == 1, flag, 1, MPI_LOGICAL, MPI_LOR, MPI_COMM_WORLD, ierror)
    call check(flag .eqv. .true., 'logical')
    call MPI_Op_create(keep_left, .false., op, ierror)
    call MPI_Op_commutative(op, flag, ierror)
    call MPI_Allreduce(rank + 10, digits, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierror)
    call MPI_Op_free(op, ierror)
    call check(digits == 10 .and. .not. flag .and. op == MPI_OP_NULL, 'an operation of the program')
  end subroutine

  subroutine keep_left(in, inout, count, datatype)
    integer :: count, datatype, in(count), inout(count)
    call check(datatype == MPI_INTEGER, 'the datatype that an operation gets')
    inout = in
  end subroutine

  subroutine datatypes()
    integer, volatile :: number
    double precision, volatile :: reals(2)
    integer(MPI_ADDRESS_KIND) :: addresses(2)
    integer :: both, types(2), lengths(3), bytes, i, got(ranks)
    number = rank
    reals = rank + 0.5d0
    call MPI_Get_address(number, addresses(1), ierror)
    call MPI_Get_address(reals, addresses(2), ierror)
    call MPI_Type_create_struct(2, [1, 2], addresses, [MPI_INTEGER, MPI_DOUBLE_PRECISION], both, ierror)
    call MPI_Type_commit(both, ierror)
    call MPI_Bcast(MPI_BOTTOM, 1, both, 1, MPI_COMM_WORLD, ierror)
    call check(number == 1 .and. nint(2 * reals(2)) == 3, 'absolute addresses')
    call MPI_Type_get_contents(both, 3, 2, 2, lengths, addresses, types, ierror)
    call check(all(types == [MPI_INTEGER, MPI_DOUBLE_PRECISION]), 'contents')
    call MPI_Type_free(both, ierror)
    call MPI_Alltoallw([(10 * rank + i, i = 1, ranks)], [(1, i = 1, ranks)], [(4 * i, i = 0, ranks - 1)], &
                       [(MPI_INTEGER, i = 1, ranks)], got, [(1, i = 1, ranks)], [(4 * i, i = 0, ranks - 1)], &
                       [(MPI_INTEGER, i = 1, ranks)], MPI_COMM_WORLD, ierror)
    call check(all(got == [(10 * i + rank + 1, i = 0, ranks - 1)]), 'arrays of datatypes')
#ifdef USE_MODULE
    call MPI_Sizeof(addresses, bytes, ierror)
    call check(bytes == 8, 'sizeof')
#endif
  end subroutine

  subroutine strings()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(8) :: value
    integer :: info, length
    logical :: flag
    name = repeat('x', len(name))
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierror)
    call check(name == 'MPI_COMM_WORLD' .and. length == 14, 'a result is padded with blanks')
    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, ' colour  ', ' sea green   ', ierror)
    call MPI_Info_get(info, 'colour', 8, value, flag, ierror)
    call check(flag .and. value == 'sea gree', 'blanks are trimmed, and a result is cut to fit')
    call MPI_Info_get(info, 'shape', 8, value, flag, ierror)
    call check(.not. flag .and. value == 'sea gree', 'a missing key leaves the value alone')
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine attributes()
    integer(MPI_ADDRESS_KIND), parameter :: large = 2_8**40, step = 3
    integer(MPI_ADDRESS_KIND) :: value
    integer :: key, same_key, copy
    logical :: flag
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, value, flag, ierror)
    call check(flag .and. value >= 0 .and. value <= 1, 'a predefined attribute')
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, flag, ierror)
    call check(flag .and. value >= 32767 .and. value <= huge(0), 'the largest tag')
    call MPI_Comm_create_keyval(add_step, count_deletion, key, step, ierror)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, same_key, step, ierror)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, large, ierror)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, same_key, -large, ierror)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
    call MPI_Comm_get_attr(copy, key, value, flag, ierror)
    call check(flag .and. value == large + step, 'a copy callback')
    call MPI_Comm_get_attr(copy, same_key, value, flag, ierror)
    call check(flag .and. value == -large, 'the predefined copy callback')
    call MPI_Comm_free(copy, ierror)
    call check(deleted == 1 .and. copy == MPI_COMM_NULL, 'a delete callback')
  end subroutine

  subroutine add_step(comm, key, step, in, out, flag, code)
    integer :: comm, key, code
    integer(MPI_ADDRESS_KIND) :: step, in, out
    logical :: flag
    out = in + step
    flag = comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID
    code = MPI_SUCCESS
  end subroutine

  subroutine count_deletion(comm, key, value, step, code)
    integer :: comm, key, code
    integer(MPI_ADDRESS_KIND) :: value, step
    if (value == 2_8**40 + step) deleted = deleted + 1
    code = MPI_SUCCESS
  end subroutine

  subroutine errors()
    integer :: handler, code, class
    call MPI_Comm_create_errhandler(note_error, handler, ierror)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, ierror)
    call MPI_Send(rank, 1, MPI_INTEGER, ranks, 0, MPI_COMM_WORLD, code)
    call MPI_Error_class(code, class, ierror)
    call check(class == MPI_ERR_RANK .and. handled_code == code .and. handled_object == MPI_COMM_WORLD, 'a handler')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, ierror)
  end subroutine

  subroutine note_error(object, code)
    integer :: object, code
    handled_object = object
    handled_code = code
  end subroutine

  subroutine topologies()
    integer :: comm, dims(2), coords(2), in, out
    logical :: periods(2), weighted
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.true., .false.], .false., comm, ierror)
    call MPI_Cart_get(comm, 2, dims, periods, coords, ierror)
    call check(periods(1) .and. .not. periods(2) .and. coords(1) == rank, 'arrays of logicals')
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [left], MPI_UNWEIGHTED, 1, [right], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., comm, ierror)
    call MPI_Dist_graph_neighbors_count(comm, in, out, weighted, ierror)
    call check(in == 1 .and. .not. weighted, 'no weights')
  end subroutine

  subroutine created_window()
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 12, first = 0, second = 1, third = 2
    integer, volatile :: own(3), got
    integer :: window
    own = [-1, 100, 10 * rank]
    call MPI_Win_create(own, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, ierror)
    call MPI_Win_fence(MPI_MODE_NOPRECEDE, window, ierror)
    call MPI_Put(rank, 1, MPI_INTEGER, right, first, 1, MPI_INTEGER, window, ierror)
    call MPI_Accumulate(rank, 1, MPI_INTEGER, right, second, 1, MPI_INTEGER, MPI_SUM, window, ierror)
    call MPI_Get(got, 1, MPI_INTEGER, right, third, 1, MPI_INTEGER, window, ierror)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, window, ierror)
    call check(all([own, got] == [left, 100 + left, 10 * rank, 10 * right]), 'put, accumulate and get')
    call MPI_Win_free(window, ierror)
    call check(window == MPI_WIN_NULL, 'a window is freed')
  end subroutine

  subroutine allocated_windows()
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 4
    integer(MPI_ADDRESS_KIND) :: address, base
    type(c_ptr) :: memory
    integer :: window
    logical :: flag
    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_BASE, base, flag, ierror)
    call check(flag .and. base == address, 'the base of a window, as an integer')
    call count_under_lock(transfer(address, memory), window)
    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, memory, window, ierror)
    call count_under_lock(memory, window)
  end subroutine

  subroutine count_under_lock(memory, window)
    integer(MPI_ADDRESS_KIND), parameter :: first = 0
    type(c_ptr) :: memory
    integer, pointer :: own
    integer, volatile :: before, after
    integer :: window, request
    call c_f_pointer(memory, own)
    own = rank
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window, ierror)
    call MPI_Fetch_and_op(ranks, before, MPI_INTEGER, right, first, MPI_SUM, window, ierror)
    call MPI_Win_flush(right, window, ierror)
    call MPI_Rget(after, 1, MPI_INTEGER, right, first, 1, MPI_INTEGER, window, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call check(before == right .and. after == right + ranks, 'fetch-and-op, and a request')
    call MPI_Win_unlock(right, window, ierror)
    call MPI_Win_free(window, ierror)
  end subroutine

  subroutine shared_window()
    integer(MPI_ADDRESS_KIND) :: bytes, address
    type(c_ptr) :: memory, neighbours_memory
    integer, pointer :: own, neighbours
    integer :: window, unit
    bytes = 8 * (rank + 1)
    call MPI_Win_allocate_shared(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, memory, window, ierror)
    call c_f_pointer(memory, own)
    own = rank
    call MPI_Win_fence(0, window, ierror)
    call MPI_Win_shared_query(window, right, bytes, unit, neighbours_memory, ierror)
    call c_f_pointer(neighbours_memory, neighbours)
    call check(bytes == 8 * (right + 1) .and. unit == 4 .and. neighbours == right, 'shared memory')
    call MPI_Win_shared_query(window, rank, bytes, unit, address, ierror)
    call check(c_associated(memory, transfer(address, memory)), 'shared memory, as an integer')
    call MPI_Win_free(window, ierror)
  end subroutine

  subroutine window_properties()
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 24, step = 3, first = 0
    integer, parameter :: keys(4) = [MPI_WIN_SIZE, MPI_WIN_DISP_UNIT, MPI_WIN_CREATE_FLAVOR, MPI_WIN_MODEL]
    integer(MPI_ADDRESS_KIND) :: address, values(4), value
    character(MPI_MAX_OBJECT_NAME) :: name
    integer :: window, freed, key, length, handler, code, class, i
    logical :: flags(4), flag
    call MPI_Win_allocate(bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, ierror)
    do i = 1, 4
      call MPI_Win_get_attr(window, keys(i), values(i), flags(i), ierror)
    end do
    call check(all(flags) .and. all(values == [24, 8, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_UNIFIED]), &
               'the predefined attributes of a window')
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, key, step, ierror)
    call MPI_Win_set_attr(window, key, 2_8**40 + step, ierror)
    call MPI_Win_get_attr(window, key, value, flag, ierror)
    call check(flag .and. value == 2_8**40 + step, 'an attribute of a window')

    call MPI_Win_set_name(window, 'the halo  ', ierror)
    call MPI_Win_get_name(window, name, length, ierror)
    call check(name == 'the halo' .and. length == 8, 'the name of a window')

    call MPI_Win_create_errhandler(note_error, handler, ierror)
    call MPI_Win_set_errhandler(window, handler, ierror)
    handled_code = MPI_SUCCESS
    call MPI_Win_fence(0, window, ierror)
    call MPI_Put(rank, 1, MPI_INTEGER, ranks, first, 1, MPI_INTEGER, window, code)
    call MPI_Error_class(code, class, ierror)
    call check(class == MPI_ERR_RANK .and. handled_code == code .and. handled_object == window, &
               'the handler of a window')

    freed = window
    call MPI_Win_free(window, ierror)
    call check(deleted_from == freed, 'the delete callback of a window')
  end subroutine

  subroutine note_deletion(window, key, value, step, code)
    integer :: window, key, code
    integer(MPI_ADDRESS_KIND) :: value, step
    if (value == 2_8**40 + step .and. key /= MPI_KEYVAL_INVALID) deleted_from = window
    code = MPI_SUCCESS
  end subroutine
end module

program bindings
  use checks
  implicit none
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  integer :: provided, length
  double precision :: start
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierror)
  start = MPI_Wtime()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  left = mod(rank + ranks - 1, ranks)
  right = mod(rank + 1, ranks)
  call messages()
  call positions()
  call reductions()
  call datatypes()
  call strings()
  call attributes()
  call errors()
  call topologies()
  call created_window()
  call allocated_windows()
  call shared_window()
  call window_properties()
  call check(MPI_Wtime() > start .and. provided >= MPI_THREAD_FUNNELED, 'the clock and the thread level')
  call MPI_Get_library_version(version, length, ierror)
  print '(2a)', 'passed on ', version(1:length)
  call MPI_Finalize(ierror)
end program
