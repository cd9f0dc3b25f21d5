! Procedures for a test program's module, which declares `rank`.
  subroutine check(holds, what)
    logical :: holds
    character(*) :: what
    integer :: ignored
    if (holds) return
    print *, 'FAILED on rank', rank, ': ', what
    call MPI_Abort(MPI_COMM_WORLD, 1, ignored)
  end subroutine

  integer function class_of(code)
    integer :: code, ignored
    call MPI_Error_class(code, class_of, ignored)
  end function
