// All the calls that read or write a file, behind one function, so that a case can try each in turn.
#pragma once

#include "files.h"

typedef enum { reading, writing } Direction;
typedef enum { at_offset, at_own_pointer, at_shared_pointer } Positioning;
typedef enum { alone, alone_by_request, together, together_in_halves, together_by_request, manners } Manner;

typedef struct {
  Positioning positioning;
  Manner manner;
  bool is_large;  // the `_c` form, where the header has it
} FileCall;

// Those at the shared pointer come last, since they need the same view on all ranks.
enum { calls_for_any_view = 10, file_calls = 14 };
FileCall file_call(int number);

typedef struct {
  void* address;
  int count;
  MPI_Datatype type;
} Items;

Items int_items(int* numbers, int count);

// All ranks call this. It moves the call's pointer to `offset`, transfers, and returns the first error. At
// the shared pointer, each rank's offset must be where the items of the rank before it end.
int try_transfer(MPI_File file, FileCall call, Direction direction, MPI_Offset offset, Items items,
                 MPI_Status* status);
// These must succeed. Reading returns the number of whole items, and writing checks it.
int read_items(MPI_File file, FileCall call, MPI_Offset offset, Items items);
void write_items(MPI_File file, FileCall call, MPI_Offset offset, Items items);
