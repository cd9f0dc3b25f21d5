! What the Fortran bindings convert for spawn, ports, sessions and fault tolerance, on three ranks that may die.
! USE_MODULE chooses `use mpi` over mpif.h. A header that lacks a constant gets it from the command line.
module checks
#ifdef USE_MODULE
  use mpi
  use mpi_ext
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: rank, ierror, handled_code = 0, handled_session = 0
  character(300) :: own_path
contains
#include "checks.inc"

  subroutine report_arguments(parent)
    integer :: parent, i, length
    character(40) :: report, word
    report = '|'
    do i = 1, command_argument_count()
      call get_command_argument(i, word, length)
      report = trim(report) // word(:length) // '|'
    end do
    call MPI_Send(report, len(report), MPI_CHARACTER, 0, 0, parent, ierror)
    call MPI_Comm_disconnect(parent, ierror)
  end subroutine

  subroutine expect_arguments(children, expected)
    integer :: children, child, count
    character(*) :: expected(:)
    character(40) :: report
    call MPI_Comm_remote_size(children, count, ierror)
    call check(count == size(expected), 'the number of children')
    do child = 1, merge(count, 0, rank == 0)
      call MPI_Recv(report, len(report), MPI_CHARACTER, child - 1, 0, children, MPI_STATUS_IGNORE, ierror)
      call check(report == expected(child), 'a child got ' // report)
    end do
    call MPI_Comm_disconnect(children, ierror)
    call check(children == MPI_COMM_NULL, 'disconnect writes its handle back')
  end subroutine

  subroutine spawning()
    integer :: children, codes(2)
    character(8) :: argv(4)
    argv = [character(8) :: '  one', 'two word', ' ', 'unread']
    if (rank /= 0) argv = 'endless'
    codes = -1
    call MPI_Comm_spawn('  ' // own_path, argv, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, codes, ierror)
    call check(all(codes == MPI_SUCCESS), 'the codes of the children')
    call expect_arguments(children, ['|one|two word|', '|one|two word|'])
    if (rank /= 0) return

    MPI_ERRCODES_IGNORE(1) = -7
    call MPI_Comm_spawn(own_path, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, children, &
                        MPI_ERRCODES_IGNORE, ierror)
    call check(MPI_ERRCODES_IGNORE(1) == -7, 'ignored codes')
    call expect_arguments(children, ['|'])
  end subroutine

  subroutine spawning_several()
    integer :: children, codes(3), infos(2)
    character(300) :: commands(2)
    character(3) :: argvs(2, 3)
    commands = own_path
    infos = MPI_INFO_NULL
    argvs(1, :) = ['a  ', ' b ', '   ']
    argvs(2, :) = ['ccc', '   ', 'no ']
    ! Only the root's count means anything.
    call MPI_Comm_spawn_multiple(merge(2, huge(0), rank == 0), commands, argvs, [1, 2], infos, 0, MPI_COMM_WORLD, &
                                 children, codes, ierror)
    call expect_arguments(children, ['|a|b|', '|ccc|', '|ccc|'])
    if (rank /= 0) return

    call MPI_Comm_spawn_multiple(2, commands, MPI_ARGVS_NULL, [1, 1], infos, 0, MPI_COMM_SELF, children, &
                                 MPI_ERRCODES_IGNORE, ierror)
    call expect_arguments(children, ['|', '|'])
  end subroutine

  subroutine ports()
    character(MPI_MAX_PORT_NAME) :: port, found
    character(40) :: service
    integer :: other, count
    write (service, '(a, i0)') 'fortran service ', getpid()
    call MPI_Bcast(service, len(service), MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
    port = repeat('?', len(port))
    if (rank == 0) call MPI_Open_port(MPI_INFO_NULL, port, ierror)
    if (rank == 0) call MPI_Publish_name(' ' // service, MPI_INFO_NULL, port, ierror)
    call MPI_Bcast(port, len(port), MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
    call check(port(len(port):) == ' ' .and. index(port, achar(0)) == 0, 'a port is padded with blanks')
    if (rank == 2) return

    if (rank == 0) then
      call MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, other, ierror)
      call MPI_Unpublish_name(service, MPI_INFO_NULL, port, ierror)
      call MPI_Close_port(port, ierror)
    else
      call MPI_Lookup_name(trim(service), MPI_INFO_NULL, found, ierror)
      call check(found == port, 'a published name')
      call MPI_Comm_connect(found, MPI_INFO_NULL, 0, MPI_COMM_SELF, other, ierror)
    end if
    call MPI_Allreduce(rank, count, 1, MPI_INTEGER, MPI_SUM, other, ierror)
    call check(count == 1 - rank, 'the other end of a port')
    call MPI_Comm_disconnect(other, ierror)
  end subroutine

  subroutine note_error(session, code)
    integer :: session, code
    handled_session = session
    handled_code = code
  end subroutine

  subroutine sessions()
    integer :: session, handler, sets, length, group, comm, count, i
    character(20) :: name
    logical :: has_world
    call MPI_Session_create_errhandler(note_error, handler, ierror)
    call MPI_Session_init(MPI_INFO_NULL, handler, session, ierror)
    call MPI_Errhandler_free(handler, ierror)
    call MPI_Session_call_errhandler(session, MPI_ERR_OTHER, ierror)
    call check(handled_session == session .and. handled_code == MPI_ERR_OTHER, 'the handler of a session')

    call MPI_Session_get_num_psets(session, MPI_INFO_NULL, sets, ierror)
    has_world = .false.
    do i = 0, sets - 1
      length = 0
      name = 'untouched'
      call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, i, length, name, ierror)
      call check(name == 'untouched', 'asking for a length')
      call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, i, length, name, ierror)
      has_world = has_world .or. (name == 'mpi://WORLD' .and. length == len('mpi://WORLD'))
    end do
    call check(has_world, 'the names of process sets')

    call MPI_Group_from_session_pset(session, 'mpi://WORLD  ', group, ierror)
    call MPI_Comm_create_from_group(group, 'fortran', MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm, ierror)
    call MPI_Allreduce(1, count, 1, MPI_INTEGER, MPI_SUM, comm, ierror)
    call check(count == 3, 'the communicator of a session')
    call MPI_Group_free(group, ierror)
    call MPI_Comm_free(comm, ierror)
    call MPI_Session_finalize(session, ierror)
    call check(session == MPI_SESSION_NULL, 'finalize writes its handle back')
  end subroutine

  subroutine expect_last_rank(group, what)
    integer :: group, everyone, count, found(1)
    character(*) :: what
    call MPI_Comm_group(MPI_COMM_WORLD, everyone, ierror)
    call MPI_Group_size(group, count, ierror)
    call check(count == 1, what)
    call MPI_Group_translate_ranks(group, 1, [0], everyone, found, ierror)
    call check(found(1) == 2, what)
  end subroutine

  subroutine a_death()
    integer :: comm, survivors, group, count, request
    integer, volatile :: bits
    logical :: is_revoked
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
    bits = 15 - 2**rank
    call MPIX_Comm_agree(comm, bits, ierror)
    call check(bits == 8, 'each bit of an agreement')
    if (rank == 2) call kill(getpid(), 9)

    call MPI_Recv(count, 1, MPI_INTEGER, 2, 0, comm, MPI_STATUS_IGNORE, ierror)
    call check(class_of(ierror) == MPIX_ERR_PROC_FAILED, 'the class of a death')
    call MPIX_Comm_get_failed(comm, group, ierror)
    call expect_last_rank(group, 'the failed group')
    call MPIX_Comm_failure_ack(comm, ierror)
    call MPIX_Comm_failure_get_acked(comm, group, ierror)
    call expect_last_rank(group, 'the acknowledged group')
    call MPIX_Comm_ack_failed(comm, 3, count, ierror)
    call check(count == 1, 'the number acknowledged')

    call MPIX_Comm_is_revoked(comm, is_revoked, ierror)
    call check(.not. is_revoked, 'not yet revoked')
    bits = 7 - 2**rank
    call MPIX_Comm_iagree(comm, bits, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call check(ierror == MPI_SUCCESS .and. bits == 4, 'a nonblocking agreement')
    call MPIX_Comm_revoke(comm, ierror)
    call MPIX_Comm_is_revoked(comm, is_revoked, ierror)
    call check(is_revoked, 'revoked')
    call MPI_Barrier(comm, ierror)
    call check(class_of(ierror) == MPIX_ERR_REVOKED, 'the class of a revocation')

    call MPIX_Comm_shrink(comm, survivors, ierror)
    call MPIX_Comm_ishrink(survivors, comm, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call MPI_Allreduce(1, count, 1, MPI_INTEGER, MPI_SUM, comm, ierror)
    call check(ierror == MPI_SUCCESS .and. count == 2, 'the shrunken communicator')
  end subroutine
end module

program processes
  use checks
  implicit none
  integer :: parent, length
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_get_parent(parent, ierror)
  if (parent /= MPI_COMM_NULL) then
    call report_arguments(parent)
  else
    call get_command_argument(0, own_path)
    call spawning()
    call spawning_several()
    call ports()
    call sessions()
    call a_death()
    call MPI_Get_library_version(version, length, ierror)
    print '(2a)', 'passed on ', version(:5)
  end if
  call MPI_Finalize(ierror)
end program
