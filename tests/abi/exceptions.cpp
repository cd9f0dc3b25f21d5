// Plays the scene that its argument names. A call that let an exception out would end it with a signal.
#include <mpi.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

extern "C" {
void* __libc_malloc(std::size_t size);
void mpi_comm_set_name_(MPI_Fint* comm, char* name, MPI_Fint* ierror, std::size_t length);
}

namespace {

thread_local bool is_out_of_memory = false;
int handled_errors = 0;

void count_error(MPI_Comm*, int*, ...) { ++handled_errors; }
void throw_code(MPI_Comm*, int* code, ...) { throw int(*code); }
int throw_on_copy(MPI_Comm, int, void*, void*, void*, int*) { throw 'x'; }

void choose_handler(MPI_Comm_errhandler_function* function) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(function, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

void without_memory() {
  std::string name(100, 'n');
  MPI_Fint world = MPI_Comm_c2f(MPI_COMM_WORLD), naming = 0;
  MPI_Info info;
  MPI_Session session;
  choose_handler(count_error);
  is_out_of_memory = true;
  const int codes[] = {MPI_Info_create(&info), MPI_Send(nullptr, -1, MPI_INT, 0, 0, MPI_COMM_WORLD),
                       MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session)};
  mpi_comm_set_name_(&world, name.data(), &naming, name.size());
  is_out_of_memory = false;
  int shortages = naming == MPI_ERR_NO_MEM;
  for (const int code : codes) shortages += code == MPI_ERR_NO_MEM;
  std::printf("%d shortages, %d handled, then %d\n", shortages, handled_errors, MPI_Info_create(&info));
}

void with_throwing_callback() {
  int key = 0;
  MPI_Comm copy;
  choose_handler(count_error);
  MPI_Comm_create_keyval(throw_on_copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  const bool failed = MPI_Comm_dup(MPI_COMM_WORLD, &copy) == MPI_ERR_OTHER;
  std::printf("failed %d, %d handled, then %d\n", failed, handled_errors, MPI_Barrier(MPI_COMM_WORLD));
}

void with_throwing_handler() {
  choose_handler(throw_code);
  try {
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_TAG);
  } catch (int code) {
    std::printf("caught its own code: %d\n", code == MPI_ERR_TAG);
  }
}

}  // namespace

extern "C" void* malloc(std::size_t size) {
  if (!is_out_of_memory) return __libc_malloc(size);
  errno = ENOMEM;
  return nullptr;
}

int main(int argc, char** argv) {
  const std::string_view scene = argv[1];
  MPI_Init(&argc, &argv);
  if (scene == "no_memory") without_memory();
  if (scene == "throwing_callback") with_throwing_callback();
  if (scene == "throwing_handler") with_throwing_handler();
  is_out_of_memory = scene == "fatal" || scene == "abort";
  if (scene == "fatal") MPI_Send(nullptr, -1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (scene == "abort") MPI_Abort(MPI_COMM_WORLD, 42);
  return MPI_Finalize();
}
