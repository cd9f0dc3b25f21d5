// mpi-cases [--list] [--threads] [--warnings] [--verbose] [--grow] [NAME | ^NAME]...
//
// Runs the everyday cases, or those that start with a NAME, less those that start with a ^NAME. --threads
// asks for MPI_THREAD_MULTIPLE and adds the cases that need it. --warnings adds those that make Plait print
// one. --grow spawns two more ranks, and runs the cases on the merged communicator. A case that is costly, or
// ends the job, runs only when it is named in full. To build it for any MPI: mpicc -pthread *.c
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"

typedef struct {
  char name[96];
  Occasion occasion;
  void (*body)(void);
} Case;

static Case cases[512];
static int case_count;
static MPI_Comm everyone;
static const char* current_case = "start";

MPI_Comm world;
int rank, size, left, right;
bool is_plait;

void free_scratch(void);

void add_case(const char* file, const char* name, Occasion occasion, void (*body)(void)) {
  if (case_count == LENGTH(cases)) abort();
  Case* added = &cases[case_count++];
  const char* stem = strrchr(file, '/') != NULL ? strrchr(file, '/') + 1 : file;
  snprintf(added->name, sizeof added->name, "%.*s/%s", (int)strcspn(stem, "."), stem, name);
  added->occasion = occasion;
  added->body = body;
}

void check_equal(long long actual, long long expected, const char* text, const char* file, int line) {
  if (actual == expected) return;
  fprintf(stderr, "%s:%d: %s failed on rank %d of %d: %s is %lld, not %lld\n", file, line, current_case, rank,
          size, text, actual, expected);
  _Exit(EXIT_FAILURE);
}

void check_text(const char* text, const char* part, const char* file, int line) {
  if (strstr(text, part) != NULL) return;
  fprintf(stderr, "%s:%d: %s failed on rank %d of %d: no '%s' in '%s'\n", file, line, current_case, rank,
          size, part, text);
  _Exit(EXIT_FAILURE);
}

static int by_name(const void* a, const void* b) {
  return strcmp(((const Case*)a)->name, ((const Case*)b)->name);
}

static bool starts_with(const char* text, const char* start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static bool has_word(char** words, const char* word) {
  while (*words != NULL && strcmp(*words, word) != 0) ++words;
  return *words != NULL;
}

static bool is_chosen(const Case* candidate, char** words) {
  if (candidate->occasion == on_request) return has_word(words, candidate->name);
  if (candidate->occasion == with_threads && !has_word(words, "--threads")) return false;
  if (candidate->occasion == with_warnings && !has_word(words, "--warnings")) return false;
  bool has_names = false, is_named = false;
  for (; *words != NULL; ++words) {
    if (**words == '^' && starts_with(candidate->name, *words + 1)) return false;
    has_names |= **words != '^' && **words != '-';
    is_named |= starts_with(candidate->name, *words);
  }
  return is_named || !has_names;
}

static MPI_Comm merge_with_new_ranks(char** argv) {
  MPI_Comm others, merged;
  MPI_Comm_get_parent(&others);
  const bool is_child = others != MPI_COMM_NULL;
  if (!is_child)
    MPI_Comm_spawn(argv[0], argv + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others, MPI_ERRCODES_IGNORE);
  MPI_Intercomm_merge(others, !is_child, &merged);
  MPI_Comm_disconnect(&others);
  return merged;
}

static void start(char** argv) {
  const bool with_many_threads = has_word(argv, "--threads");
  const int level = with_many_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  int provided = 0, length = 0;
  MPI_Init_thread(NULL, NULL, level, &provided);
  CHECK(provided >= level);
  everyone = has_word(argv, "--grow") ? merge_with_new_ranks(argv) : MPI_COMM_WORLD;
  rank = rank_in(everyone);
  size = size_of(everyone);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  MPI_Get_library_version(version, &length);
  is_plait = starts_with(version, "Plait");
}

static void run_case(const Case* chosen) {
  current_case = chosen->name;
  MPI_Comm_dup(everyone, &world);
  chosen->body();
  MPI_Barrier(world);
  MPI_Comm_free(&world);
  free_scratch();
}

int main(int argc, char** argv) {
  (void)argc;
  char** words = argv + 1;
  qsort(cases, case_count, sizeof(Case), by_name);
  if (has_word(words, "--list")) {
    static const char* const notes[] = {"", " (with --threads)", " (with --warnings)", " (on request)"};
    for (int i = 0; i < case_count; ++i) printf("%s%s\n", cases[i].name, notes[cases[i].occasion]);
    return EXIT_SUCCESS;
  }

  start(argv);
  int passed = 0;
  for (int i = 0; i < case_count; ++i) {
    if (!is_chosen(&cases[i], words)) continue;
    const double began = MPI_Wtime();
    run_case(&cases[i]);
    if (rank == 0 && has_word(words, "--verbose"))
      fprintf(stderr, "%6.3f s %s\n", MPI_Wtime() - began, current_case);
    ++passed;
  }
  MPI_Finalize();
  if (rank == 0)
    printf(passed > 0 ? "%d cases passed on %d ranks\n" : "No case has that name; try --list\n", passed,
           size);
  return passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
