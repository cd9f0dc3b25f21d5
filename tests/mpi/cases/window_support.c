// Makes and frees the windows of windows.h.
#include "windows.h"

MPI_Comm make_host_communicator(void) {
  MPI_Comm host;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  return host;
}

static void attach_and_tell_all(Window* window, MPI_Aint bytes) {
  MPI_Aint start = 0;
  MPI_Win_attach(window->handle, window->own, bytes);
  MPI_Get_address(window->own, &start);
  window->starts = scratch(window->size * sizeof(MPI_Aint));
  MPI_Allgather(&start, 1, MPI_AINT, window->starts, 1, MPI_AINT, window->comm);
}

Window open_window(Flavor flavor, int count) {
  const MPI_Aint bytes = count * (MPI_Aint)sizeof(int);
  Window window = {.flavor = flavor, .count = count};
  window.comm = flavor == shared ? make_host_communicator() : world;
  window.rank = rank_in(window.comm);
  window.size = size_of(window.comm);
  window.left = (window.rank + window.size - 1) % window.size;
  window.right = (window.rank + 1) % window.size;
  if (flavor == created) {
    window.own = scratch(bytes);
    MPI_Win_create(window.own, bytes, sizeof(int), MPI_INFO_NULL, window.comm, &window.handle);
  } else if (flavor == dynamic) {
    window.own = scratch(bytes);
    MPI_Win_create_dynamic(MPI_INFO_NULL, window.comm, &window.handle);
    attach_and_tell_all(&window, bytes);
  } else {
    (flavor == shared ? MPI_Win_allocate_shared : MPI_Win_allocate)(bytes, sizeof(int), MPI_INFO_NULL,
                                                                    window.comm, &window.own, &window.handle);
  }
  memset(window.own, 0xff, bytes);
  MPI_Barrier(window.comm);
  return window;
}

void close_window(Window* window) {
  MPI_Win_free(&window->handle);
  CHECK(window->handle == MPI_WIN_NULL);
  if (window->flavor == shared) MPI_Comm_free(&window->comm);
}

void on_every_flavor(int count, void (*body)(const Window*)) {
  for (Flavor flavor = created; flavor < flavors; ++flavor) {
    Window window = open_window(flavor, count);
    body(&window);
    close_window(&window);
  }
}

MPI_Aint place(const Window* window, int target, int index) {
  if (window->flavor != dynamic) return index;
  return MPI_Aint_add(window->starts[target], index * (MPI_Aint)sizeof(int));
}

MPI_Group group_of_one(const Window* window, int member) {
  MPI_Group all, one;
  MPI_Win_get_group(window->handle, &all);
  MPI_Group_incl(all, 1, &member, &one);
  MPI_Group_free(&all);
  return one;
}
