/* The symbols of the MPI Forum's MPIR process acquisition interface, which debuggers look for in mpirun. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): debuggers know these by name, as C. */
typedef struct {
  const char* host_name;
  const char* executable_name;
  int pid;
} MPIR_PROCDESC;

enum { MPIR_DEBUG_SPAWNED = 1 };

extern MPIR_PROCDESC* MPIR_proctable; /* in the order of the ranks */
extern int MPIR_proctable_size;
extern volatile int MPIR_being_debugged; /* the debugger sets it */
extern volatile int MPIR_debug_state;

void MPIR_Breakpoint(void);
/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
