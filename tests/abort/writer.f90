! Writes to files and to standard output, and aborts: plainly, or from within an I/O statement.
program writer
  use mpi
  implicit none
  integer :: error, new
  character(20) :: place, text

  call MPI_Init(error)
  call get_command_argument(1, place)
  open (10, file='numbered')
  open (newunit=new, file='new')
  open (123456, file='binary', access='stream')
  write (10, '(a)') 'numbered'
  write (new, '(a)') 'new'
  write (text, *) new ! leaves a unit behind that must not be flushed
  write (123456) 'binary'
  print '(a)', 'printed'
  if (place == 'in-print') print *, aborted()
  if (place == 'in-text') write (text, *) aborted()
  error = aborted()

contains

  integer function aborted()
    call MPI_Abort(MPI_COMM_WORLD, 7, aborted)
  end function
end program
