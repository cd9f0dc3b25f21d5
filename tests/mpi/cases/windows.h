// Windows of ints, which a case can use alike whatever their flavor.
#pragma once

#include "cases.h"

typedef enum { created, allocated, shared, dynamic, flavors } Flavor;

typedef struct {
  MPI_Win handle;
  Flavor flavor;
  // A shared window spans only the ranks of one host, so each window has a ring of its own.
  MPI_Comm comm;
  int rank, size, left, right;
  int* own;
  int count;
  MPI_Aint* starts;
} Window;

// Each rank exposes `count` blanks. The cases rely on the unified memory model to load and store them.
Window open_window(Flavor flavor, int count);
void close_window(Window* window);
void on_every_flavor(int count, void (*body)(const Window*));

// The displacement of a target's int.
MPI_Aint place(const Window* window, int target, int index);
MPI_Group group_of_one(const Window* window, int member);
MPI_Comm make_host_communicator(void);
