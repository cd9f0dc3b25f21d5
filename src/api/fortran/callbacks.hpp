#pragma once

#include "api/fortran/symbols.hpp"

namespace plait::fortran {

// C functions that call a Fortran procedure with its handle converted. A program may name this many distinct
// procedures of each kind, each as often as it likes; past that these give null, which the C call refuses.
inline constexpr int most_procedures = 256;

MPI_User_function* as_op_function(Procedure* procedure);
MPI_User_function_c* as_large_op_function(Procedure* procedure);
MPI_Comm_errhandler_function* as_comm_handler(Procedure* procedure);
MPI_File_errhandler_function* as_file_handler(Procedure* procedure);
MPI_Session_errhandler_function* as_session_handler(Procedure* procedure);
MPI_Win_errhandler_function* as_win_handler(Procedure* procedure);

}  // namespace plait::fortran
