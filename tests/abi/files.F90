! The arguments that only the calls on files have. USE_MODULE chooses `use mpi` over mpif.h.
module file_checks
#ifdef USE_MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer(MPI_OFFSET_KIND), parameter :: start = 0
  integer, parameter :: temporary = MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE
  integer :: rank, ranks, right, ierror
  integer :: handled_code = 0, handled_file = 0
contains
#include "checks.inc"

  ! Its errors end the job.
  integer function opened(name, mode)
    character(*) :: name
    integer :: mode
    call MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, opened, ierror)
    call check(ierror == MPI_SUCCESS, 'opening ' // name)
    call MPI_File_set_errhandler(opened, MPI_ERRORS_ARE_FATAL, ierror)
  end function

  subroutine publish_writes(file)
    integer :: file
    call MPI_File_sync(file, ierror)
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    call MPI_File_sync(file, ierror)
  end subroutine

  subroutine names_and_properties()
    character(MPI_MAX_INFO_VAL) :: value
    integer :: file, mode, group, members, hints
    logical :: flag
    file = opened('padded name    ', MPI_MODE_CREATE + MPI_MODE_WRONLY)
    inquire (file='padded name', exist=flag)
    call MPI_File_get_amode(file, mode, ierror)
    call MPI_File_get_group(file, group, ierror)
    call MPI_Group_size(group, members, ierror)
    call check(flag .and. mode == MPI_MODE_CREATE + MPI_MODE_WRONLY .and. members == ranks, 'name, mode and group')
    call MPI_File_set_atomicity(file, .true., ierror)
    call MPI_File_get_atomicity(file, flag, ierror)
    call check(flag .eqv. .true., 'atomic mode')
    call MPI_Info_create(hints, ierror)
    call MPI_Info_set(hints, 'cb_buffer_size', '65536', ierror)
    call MPI_File_set_info(file, hints, ierror)
    call MPI_Info_free(hints, ierror)
    call MPI_File_get_info(file, hints, ierror)
    call MPI_Info_get(hints, 'cb_buffer_size', len(value), value, flag, ierror)
    call check(flag .and. value == '65536', 'hints')
    call MPI_File_close(file, ierror)
    call check(file == MPI_FILE_NULL, 'a file is closed')
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    if (rank /= 0) return
    call MPI_File_delete('padded name  ', MPI_INFO_NULL, ierror)
    inquire (file='padded name', exist=flag)
    call check(.not. flag, 'a file is deleted')
  end subroutine

  ! The file is sparse, and takes a few pages.
  subroutine views_and_offsets()
    integer(MPI_OFFSET_KIND), parameter :: far = 2_8**33, back = -1
    integer(MPI_OFFSET_KIND) :: displacement, position, bytes
    character(MPI_MAX_DATAREP_STRING) :: representation
    integer :: file, row, etype, filetype, status(MPI_STATUS_SIZE), count, got(2 * ranks + 1), i
    call MPI_Type_create_subarray(2, [ranks, 2], [1, 2], [rank, 0], MPI_ORDER_FORTRAN, MPI_INTEGER, row, ierror)
    call MPI_Type_commit(row, ierror)
    file = opened('table', temporary)
    call MPI_File_set_view(file, far, MPI_INTEGER, row, 'native  ', MPI_INFO_NULL, ierror)
    representation = repeat('x', len(representation))
    call MPI_File_get_view(file, displacement, etype, filetype, representation, ierror)
    call check(displacement == far .and. etype == MPI_INTEGER .and. representation == 'native', 'a view')
    call MPI_Type_free(filetype, ierror)
    call MPI_File_write_all(file, [rank, ranks + rank], 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_seek(file, back, MPI_SEEK_CUR, ierror)
    call MPI_File_get_position(file, position, ierror)
    call MPI_File_get_byte_offset(file, position, bytes, ierror)
    call check(position == 1 .and. bytes == far + 4 * (ranks + rank), 'the pointer')
    call publish_writes(file)
    call MPI_File_get_size(file, bytes, ierror)
    call MPI_File_set_view(file, start, MPI_BYTE, MPI_BYTE, 'native', MPI_INFO_NULL, ierror)
    call MPI_File_read_at(file, far, got, size(got), MPI_INTEGER, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, count, ierror)
    call check(bytes == far + 8 * ranks .and. count == 2 * ranks, 'the size, and the count at the end')
    call check(all(got(:count) == [(i, i = 0, count - 1)]), 'a subarray')
    call MPI_File_close(file, ierror)
  end subroutine

  subroutine requests_and_halves()
    integer(MPI_OFFSET_KIND) :: own, neighbours
    integer(MPI_ADDRESS_KIND) :: address(1)
    integer, volatile :: number, got
    integer :: file, request, absolute, status(MPI_STATUS_SIZE), count
    own = 4 * rank
    neighbours = 4 * right
    number = 100 + rank
    call MPI_Get_address(number, address(1), ierror)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, ierror)
    call MPI_Type_commit(absolute, ierror)
    file = opened('numbers', temporary)
    call MPI_File_iwrite_at(file, own, MPI_BOTTOM, 1, absolute, request, ierror)
    call MPI_Wait(request, status, ierror)
    call MPI_Get_count(status, absolute, count, ierror)
    call check(request == MPI_REQUEST_NULL .and. count == 1, 'a request')
    call publish_writes(file)
    call MPI_File_read_at_all_begin(file, neighbours, got, 1, MPI_INTEGER, ierror)
    call MPI_File_read_at_all_end(file, got, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, count, ierror)
    call check(got == 100 + right .and. count == 1, 'a split call')
    call MPI_File_close(file, ierror)
  end subroutine

  subroutine sequential_file()
    integer(MPI_OFFSET_KIND) :: displacement
    character(MPI_MAX_DATAREP_STRING) :: representation
    integer :: file, etype, filetype
    file = opened('log', MPI_MODE_CREATE + MPI_MODE_WRONLY + MPI_MODE_SEQUENTIAL + MPI_MODE_DELETE_ON_CLOSE)
    call MPI_File_write_ordered(file, 'line', 4, MPI_CHARACTER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_REAL, MPI_REAL, 'native', MPI_INFO_NULL, ierror)
    call MPI_File_get_view(file, displacement, etype, filetype, representation, ierror)
    call check(displacement == 4 * ranks, 'the current displacement')
    call MPI_File_close(file, ierror)
  end subroutine

  subroutine errors()
    integer(MPI_OFFSET_KIND), parameter :: nowhere = -1
    integer :: file, handler, code
    call MPI_File_open(MPI_COMM_WORLD, 'missing', MPI_MODE_RDONLY, MPI_INFO_NULL, file, code)
    call check(class_of(code) == MPI_ERR_NO_SUCH_FILE, 'errors are returned by default')
    call MPI_File_create_errhandler(note_error, handler, ierror)
    file = opened('misused', temporary)
    call MPI_File_set_errhandler(file, handler, ierror)
    call MPI_File_seek(file, nowhere, MPI_SEEK_SET, code)
    call check(class_of(handled_code) == MPI_ERR_ARG .and. handled_file == file, 'the handler of a file')
    call check(code == handled_code, 'the code that a handler has seen')
    call MPI_File_call_errhandler(file, MPI_ERR_QUOTA, ierror)
    call check(handled_code == MPI_ERR_QUOTA, 'a handler is called')
    call MPI_File_close(file, ierror)
    call MPI_File_set_errhandler(MPI_FILE_NULL, handler, ierror)
    call MPI_File_delete('missing', MPI_INFO_NULL, code)
    call check(class_of(handled_code) == MPI_ERR_NO_SUCH_FILE .and. handled_file == MPI_FILE_NULL, &
               'the handler of the null file')
    call MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN, ierror)
  end subroutine

  subroutine note_error(file, code)
    integer :: file, code
    handled_file = file
    handled_code = code
  end subroutine

  subroutine representations()
    integer(MPI_ADDRESS_KIND), parameter :: shift = 2_8**40, no_shift = 0
    integer(MPI_ADDRESS_KIND) :: extent
    integer(MPI_OFFSET_KIND) :: own
    integer(8) :: stored(2)
    integer :: file, got(2)
    own = 16 * rank
    call MPI_Register_datarep('shifted  ', read_shifted, write_shifted, extent_in_file, shift, ierror)
    call check(ierror == MPI_SUCCESS, 'registering a representation')
    file = opened('converted', temporary)
    call MPI_File_set_view(file, own, MPI_INTEGER, MPI_INTEGER, 'shifted', MPI_INFO_NULL, ierror)
    call MPI_File_get_type_extent(file, MPI_INTEGER, extent, ierror)
    call MPI_File_write_all(file, [rank, 7], 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_read_at(file, start, got, 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call check(extent == 8 .and. all(got == [rank, 7]), 'conversion functions')

    ! The module of MPICH 4.0 lacks the null function.
#ifdef USE_MODULE
    call MPI_File_set_view(file, own, MPI_INTEGER8, MPI_INTEGER8, 'native', MPI_INFO_NULL, ierror)
#else
    call MPI_Register_datarep('plain', MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, extent_in_file, &
                              no_shift, ierror)
    call MPI_File_set_view(file, own, MPI_INTEGER8, MPI_INTEGER8, 'plain', MPI_INFO_NULL, ierror)
#endif
    call MPI_File_read(file, stored, 2, MPI_INTEGER8, MPI_STATUS_IGNORE, ierror)
    call check(all(stored == shift + [rank, 7]), 'the converted numbers in the file')
    call MPI_File_close(file, ierror)
  end subroutine

  subroutine write_shifted(numbers, datatype, count, stored, position, shift, code)
    integer :: numbers(*), datatype, count, code
    integer(8) :: stored(count)
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: shift
    stored = numbers(position + 1:position + count) + shift
    code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine

  subroutine read_shifted(numbers, datatype, count, stored, position, shift, code)
    integer :: numbers(*), datatype, count, code
    integer(8) :: stored(count)
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: shift
    numbers(position + 1:position + count) = int(stored - shift)
    code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine

  subroutine extent_in_file(datatype, extent, shift, code)
    integer :: datatype, code
    integer(MPI_ADDRESS_KIND) :: extent, shift
    extent = 8
    code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == merge(MPI_INTEGER8, MPI_INTEGER, shift == 0))
  end subroutine
end module

program files
  use file_checks
  implicit none
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  integer :: length
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  right = mod(rank + 1, ranks)
  call names_and_properties()
  call views_and_offsets()
  call requests_and_halves()
  call sequential_file()
  call errors()
  call representations()
  call MPI_Get_library_version(version, length, ierror)
  print '(2a)', 'passed on ', version(1:length)
  call MPI_Finalize(ierror)
end program
