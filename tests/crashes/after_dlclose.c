// crash_after_dlclose LIBRARY: aborts when MPI is no longer loaded.
#include <dlfcn.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL) return 1;
  ((int (*)(int*, char***))dlsym(library, "MPI_Init"))(&argc, &argv);
  ((int (*)(void))dlsym(library, "MPI_Finalize"))();
  dlclose(library);
  if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != NULL) return 2;
  abort();
}
