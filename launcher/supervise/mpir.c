/* Compiled with debug information and without optimisation in every build, as debuggers require. */
#include "mpir.h"

MPIR_PROCDESC* MPIR_proctable;
int MPIR_proctable_size;
volatile int MPIR_being_debugged;
volatile int MPIR_debug_state;

/* That these two exist says that mpirun is no rank, and that a rank runs on though no debugger attaches to
 * it. */
int MPIR_i_am_starter;
int MPIR_partial_attach_ok;

void MPIR_Breakpoint(void) {}
