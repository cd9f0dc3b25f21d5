/* A program in C89, with what MPI 3.0 removed. It prints the library that it runs on. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
  ((condition) ? (void)0 : (printf("%s does not hold\n", #condition), exit(EXIT_FAILURE)))

struct Particle {
  double unsent;
  int id;
  char padding[20];
};

static MPI_Datatype particle_type(void) {
  struct Particle particles[2];
  int lengths[] = {1, 1, 1}, index;
  MPI_Datatype types[] = {MPI_LB, MPI_INT, MPI_UB}, type;
  MPI_Aint places[3], bound;
  MPI_Address(&particles[0], &places[0]);
  MPI_Address(&particles[0].id, &places[1]);
  MPI_Address(&particles[1], &places[2]);
  for (index = 2; index >= 0; --index) places[index] = MPI_Aint_diff(places[index], places[0]);
  MPI_Type_struct(3, lengths, places, types, &type);
  CHECK(MPI_Type_lb(type, &bound) == MPI_SUCCESS && bound == 0);
  CHECK(MPI_Type_ub(type, &bound) == MPI_SUCCESS && bound == sizeof(struct Particle));
  CHECK(MPI_Type_extent(type, &bound) == MPI_SUCCESS && bound == sizeof(struct Particle));
  MPI_Type_commit(&type);
  return type;
}

int main(int argc, char** argv) {
  struct Particle own = {1, 0, ""}, all[2] = {{-1, -1, ""}, {-1, -1, ""}};
  static char library[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Datatype type;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_WORLD)), &own.id);
  type = particle_type();
  MPI_Allgather(&own, 1, type, all, 1, type, MPI_COMM_WORLD);
  CHECK(all[0].id == 0 && all[1].id == 1 && all[1].unsent == -1);
  MPI_Type_free(&type);
  MPI_Get_library_version(library, &length);
  printf("on %.5s\n", library);
  return MPI_Finalize();
}
