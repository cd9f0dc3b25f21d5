// session_scenes SCENE: programs that use sessions. Ranks order themselves through files in the current
// folder.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/harness/scenes.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { large = 1 << 18, threads = 3 };

static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false\n", line, text);
  _exit(70);
}

static int class_of(int code) {
  MPI_Error_class(code, &code);
  return code;
}

// --- Outside MPI

static void announce(const char* event) {
  char draft[64];
  snprintf(draft, sizeof draft, "%s.draft", event);
  FILE* file = fopen(draft, "w");
  fprintf(file, "%d", (int)getpid());
  fclose(file);
  CHECK(rename(draft, event) == 0);
}

static void await(const char* event) {
  while (access(event, F_OK) != 0) usleep(2000);
}

// Of the process that announces the event.
static void await_exit(const char* event) {
  await(event);
  int process = 0;
  FILE* file = fopen(event, "r");
  CHECK(fscanf(file, "%d", &process) == 1);
  fclose(file);
  char program[64];  // which a zombie lacks too
  snprintf(program, sizeof program, "/proc/%d/exe", process);
  while (access(program, F_OK) == 0) usleep(2000);
}

// --- Sessions

static MPI_Session open_session_for(const char* thread_level) {
  MPI_Info info;
  MPI_Session session;
  MPI_Info_create(&info);
  if (thread_level != NULL) MPI_Info_set(info, "thread_level", thread_level);
  MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Info_free(&info);
  return session;
}

static MPI_Session open_session(void) { return open_session_for(NULL); }

// Frees the info.
static int has_value(MPI_Info info, const char* key, const char* expected) {
  char value[64] = "";
  int room = sizeof value;
  int found = 0;
  MPI_Info_get_string(info, key, &room, value, &found);
  MPI_Info_free(&info);
  return found && strcmp(value, expected) == 0;
}

static int has_level(MPI_Session session, const char* level) {
  MPI_Info info;
  MPI_Session_get_info(session, &info);
  return has_value(info, "thread_level", level);
}

static MPI_Group set_of(MPI_Session session, const char* name) {
  MPI_Group group;
  MPI_Group_from_session_pset(session, name, &group);
  return group;
}

static int rank_in_job(MPI_Session session) {
  MPI_Group all = set_of(session, "mpi://WORLD");
  int rank = 0;
  MPI_Group_rank(all, &rank);
  MPI_Group_free(&all);
  return rank;
}

// Frees the group.
static MPI_Comm comm_from(MPI_Group group, const char* tag) {
  MPI_Comm comm;
  MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  return comm;
}

static MPI_Comm comm_of_all(MPI_Session session) { return comm_from(set_of(session, "mpi://WORLD"), "all"); }

static MPI_Group ranks_from(MPI_Session session, int first, int last) {
  MPI_Group all = set_of(session, "mpi://WORLD");
  MPI_Group some;
  MPI_Group_range_incl(all, 1, (int[][3]){{first, last, 1}}, &some);
  MPI_Group_free(&all);
  return some;
}

static int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

static int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

static void talk(MPI_Comm comm) {
  const int rank = rank_in(comm);
  const int size = size_of(comm);
  int value = rank;
  MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
  CHECK(value == (rank + size - 1) % size);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
  CHECK(value == size * (size - 1) / 2);
}

static void talk_and_free(MPI_Comm comm) {
  talk(comm);
  MPI_Comm_free(&comm);
}

static void use_window_and_file(MPI_Comm comm, const char* path) {
  const int rank = rank_in(comm);
  const int size = size_of(comm);
  const int next = (rank + 1) % size;
  int* cell = NULL;
  MPI_Win window;
  MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, comm, &cell, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&next, 1, MPI_INT, next, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK(*cell == rank);
  MPI_Win_free(&window);

  MPI_File file;
  int read = -1;
  CHECK(MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  MPI_File_write_at_all(file, (MPI_Offset)sizeof rank * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(comm);
  MPI_File_read_at_all(file, (MPI_Offset)sizeof rank * next, &read, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(read == next);
  MPI_File_close(&file);
}

static void run_one_session(const char* tag) {
  MPI_Session session = open_session();
  talk_and_free(comm_from(set_of(session, "mpi://WORLD"), tag));
  MPI_Session_finalize(&session);
  CHECK(session == MPI_SESSION_NULL);
}

static void check_world_model(int initialized, int finalized) {
  int flag = -1;
  MPI_Initialized(&flag);
  CHECK(flag == initialized);
  MPI_Finalized(&flag);
  CHECK(flag == finalized);
}

// --- Lifetimes

// Each rank has its own number of sessions.
static void repeated(void) {
  int rank = 0;
  for (int round = 0; round < 5; ++round) {
    for (int extra = 0; extra < rank; ++extra) {
      MPI_Session own = open_session();
      talk_and_free(comm_from(set_of(own, "mpi://SELF"), "self"));
      MPI_Session_finalize(&own);
    }
    MPI_Session session = open_session();
    rank = rank_in_job(session);
    MPI_Comm comm = comm_of_all(session);
    if (round == 1) use_window_and_file(comm, "shared");
    talk_and_free(comm);
    MPI_Session_finalize(&session);
  }
  check_world_model(0, 0);
}

static void around_world(void) {
  run_one_session("before");
  MPI_Session session = open_session();
  MPI_Comm comm = comm_of_all(session);
  check_world_model(0, 0);
  MPI_Init(NULL, NULL);
  talk(MPI_COMM_WORLD);
  run_one_session("beside");
  MPI_Finalize();
  check_world_model(1, 1);
  talk_and_free(comm);
  MPI_Session_finalize(&session);
  run_one_session("after");
}

// The first runtime ends, with handles that the program has not freed.
static void after_world(void) {
  MPI_Comm stale;
  MPI_Datatype pair;
  MPI_Init(NULL, NULL);
  MPI_Comm_dup(MPI_COMM_WORLD, &stale);
  MPI_Type_contiguous(2, MPI_INT, &pair);
  talk(stale);
  MPI_Finalize();
  MPI_Session session = open_session();
  MPI_Comm comm = comm_of_all(session);
  CHECK(comm != stale);
  MPI_Type_free(&pair);
  use_window_and_file(comm, "shared");
  talk_and_free(comm);
  MPI_Session_finalize(&session);
  run_one_session("again");
  check_world_model(1, 1);
}

static void one_across_finalize(void) {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Init(NULL, NULL);
  if (rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1) session = open_session();
  MPI_Finalize();
  if (session == MPI_SESSION_NULL) session = open_session();
  talk_and_free(comm_of_all(session));
  MPI_Session_finalize(&session);
}

// Other ranks start only after this one has exited, or never.
static void alone(void) {
  MPI_Session session = open_session();
  MPI_Comm comm = comm_from(set_of(session, "mpi://SELF"), "self");
  use_window_and_file(comm, "own");
  talk_and_free(comm);
  MPI_Session_finalize(&session);
  announce("alone");
}

// All ranks but the first, which runs `alone`.
static void without_first(MPI_Session session) {
  MPI_Group all = set_of(session, "mpi://WORLD");
  MPI_Group rest;
  MPI_Group_excl(all, 1, (int[]){0}, &rest);
  MPI_Group_free(&all);
  talk_and_free(comm_from(rest, "rest"));
  MPI_Session_finalize(&session);
}

static void after_first_has_exited(void) {
  await_exit("alone");
  without_first(open_session());
}

// Other launchers make the first rank wait at its exit.
static void after_first_has_finalized(void) {
  await("alone");
  without_first(open_session());
}

// Rank 0 sends in every way that needs no wait, and exits. The others go on for longer than a lost rail
// lasts.
static void last_words(void (*leave)(int)) {
  enum { small_messages = 200 };
  static int data[large];
  MPI_Session session = open_session();
  MPI_Comm comm = comm_of_all(session);
  const int rank = rank_in(comm);
  MPI_Request request;
  if (rank == 0) {
    for (int i = 0; i < large; ++i) data[i] = i;
    MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(data, large, MPI_INT, 1, 1, comm);
    MPI_Isend(data, large, MPI_INT, 1, 2, comm, &request);
    MPI_Request_free(&request);
    for (int i = 0; i < small_messages; ++i) MPI_Send(&i, 1, MPI_INT, 2, 3, comm);
    MPI_Comm_free(&comm);
    announce("sent");
    MPI_Session_finalize(&session);
    memset(data, 0, sizeof data);
    leave(0);
  }
  await("sent");
  for (int tag = 1; tag <= 2 && rank == 1; ++tag) {
    memset(data, 0, sizeof data);
    MPI_Recv(data, large, MPI_INT, 0, tag, comm, MPI_STATUS_IGNORE);
    for (int i = 0; i < large; ++i) CHECK(data[i] == i);
  }
  await_exit("sent");
  for (int i = 0; i < small_messages && rank == 2; ++i) {
    MPI_Recv(data, 1, MPI_INT, 0, 3, comm, MPI_STATUS_IGNORE);
    CHECK(data[0] == i);
  }
  if (rank == 1) MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 4, comm, MPI_STATUS_IGNORE);
  if (rank == 2) {
    usleep(300000);
    MPI_Send(data, 1, MPI_INT, 1, 4, comm);
  }
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
}

static void last_words_and_exit(void) { last_words(exit); }
static void last_words_and_vanish(void) { last_words(_exit); }

// Between two sessions, neither a fork nor another MPI program becomes the rank.
static void forking(void) {
  run_one_session("before");
  if (fork() == 0) exit(0);
  CHECK(wait(NULL) > 0);
  CHECK(system("sessionless") == 0);
  run_one_session("after");
}

static MPI_Session lasting_session;
static void finalize_lasting_session(void) { MPI_Session_finalize(&lasting_session); }

static void finalized_at_exit(void) {
  atexit(finalize_lasting_session);
  run_one_session("before");
  lasting_session = open_session();
  talk_and_free(comm_of_all(lasting_session));
}

// --- Threads

static void* run_sessions(void* tag) {
  for (int round = 0; round < 5; ++round) run_one_session(tag);
  return NULL;
}

static void run_sessions_in_threads(void (*meanwhile)(void)) {
  static char tags[threads][2] = {"a", "b", "c"};
  pthread_t running[threads];
  for (int i = 0; i < threads; ++i) pthread_create(&running[i], NULL, run_sessions, tags[i]);
  meanwhile();
  for (int i = 0; i < threads; ++i) pthread_join(running[i], NULL);
}

static void talk_in_world(void) {
  for (int round = 0; round < 20; ++round) talk(MPI_COMM_WORLD);
}

static void run_world_model(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  CHECK(provided == MPI_THREAD_MULTIPLE);
  talk_in_world();
  MPI_Finalize();
}

static void in_threads(void) {
  MPI_Session first = open_session_for("MPI_THREAD_SINGLE");
  CHECK(has_level(first, "MPI_THREAD_SINGLE"));
  MPI_Session_finalize(&first);
  run_sessions_in_threads(run_world_model);
}

static void threaded_library_in_plain_program(void) {
  MPI_Init(NULL, NULL);
  talk(MPI_COMM_WORLD);
  MPI_Session session = open_session_for("MPI_THREAD_MULTIPLE");
  CHECK(has_level(session, "MPI_THREAD_MULTIPLE"));
  run_sessions_in_threads(talk_in_world);
  MPI_Session_finalize(&session);
  MPI_Finalize();
}

// Another thread might be in MPI, so that the library cannot begin to lock.
static void threaded_library_in_serialized_program(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Session session = open_session_for("MPI_THREAD_MULTIPLE");
  CHECK(has_level(session, "MPI_THREAD_SERIALIZED"));
  MPI_Session_finalize(&session);
  MPI_Finalize();
  session = open_session_for("MPI_THREAD_MULTIPLE");
  CHECK(has_level(session, "MPI_THREAD_MULTIPLE"));
  MPI_Session_finalize(&session);
}

// --- The rest of the chapter, on three ranks

static int handler_calls;
static MPI_Session handled_session;
static int handled_class;

static void on_session_error(MPI_Session* session, int* code, ...) {  // NOLINT: the standard's signature
  ++handler_calls;
  handled_session = *session;
  handled_class = class_of(*code);
}

static void check_handled(int code, MPI_Session session, int error_class) {
  CHECK(class_of(code) == error_class && handled_class == error_class);
  CHECK(handler_calls == 1 && handled_session == session);
  handler_calls = 0;
}

static void check_error_handlers(void) {
  MPI_Errhandler handler;
  MPI_Session session;
  MPI_Info info;
  MPI_Session_create_errhandler(on_session_error, &handler);
  MPI_Info_create(&info);
  MPI_Info_set(info, "thread_level", "many");
  check_handled(MPI_Session_init(info, handler, &session), MPI_SESSION_NULL, MPI_ERR_INFO_VALUE);
  CHECK(class_of(MPI_Session_init(info, MPI_ERRORS_RETURN, &session)) == MPI_ERR_INFO_VALUE);
  MPI_Info_free(&info);

  MPI_Group group;
  MPI_Comm comm;
  int length = 0;
  MPI_Session_init(MPI_INFO_NULL, handler, &session);
  check_handled(MPI_Group_from_session_pset(session, "mpi://NOBODY", &group), session, MPI_ERR_ARG);
  check_handled(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 2, &length, NULL), session, MPI_ERR_ARG);
  CHECK(MPI_Session_call_errhandler(session, MPI_ERR_OTHER) == MPI_SUCCESS);
  check_handled(MPI_ERR_OTHER, session, MPI_ERR_OTHER);
  MPI_Errhandler current;
  MPI_Session_get_errhandler(session, &current);
  CHECK(current == handler);
  MPI_Errhandler_free(&current);
  MPI_Errhandler_free(&handler);
  MPI_Session_set_errhandler(session, MPI_ERRORS_RETURN);
  CHECK(class_of(MPI_Session_get_pset_info(session, "", &info)) == MPI_ERR_ARG && handler_calls == 0);

  MPI_Session other = open_session();
  group = set_of(session, "mpi://SELF");
  CHECK(class_of(MPI_Comm_create_from_group(group, NULL, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm)) ==
        MPI_ERR_ARG);
  CHECK(class_of(MPI_Intercomm_create_from_groups(group, 1, group, 0, "", MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                                  &comm)) == MPI_ERR_RANK);
  MPI_Comm_create_from_group(group, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  CHECK(class_of(MPI_Send(NULL, 0, MPI_INT, 1, 0, comm)) == MPI_ERR_RANK);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  CHECK(class_of(MPI_Comm_create_from_group(group, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm)) ==
        MPI_ERR_SESSION);
  MPI_Group_free(&group);
  MPI_Session_finalize(&other);
}

static void check_process_sets(MPI_Session session) {
  int count = 0;
  int length = 0;
  char name[16] = "";
  MPI_Info info;
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
  CHECK(count == 2);
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, NULL);
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name);
  CHECK(length == 12 && strcmp(name, "mpi://WORLD") == 0);
  length = 8;
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, name);
  CHECK(length == 11 && strcmp(name, "mpi://S") == 0);
  MPI_Session_get_pset_info(session, "mpi://WORLD", &info);
  CHECK(has_value(info, "mpi_size", "3"));
  MPI_Session_get_pset_info(session, "mpi://SELF", &info);
  CHECK(has_value(info, "mpi_size", "1"));
}

static void check_intercommunicator(MPI_Session session) {
  const int is_first = rank_in_job(session) == 0;
  MPI_Group sides[2] = {ranks_from(session, 0, 0), ranks_from(session, 1, 2)};
  MPI_Comm between;
  MPI_Comm merged;
  MPI_Intercomm_create_from_groups(sides[!is_first], 0, sides[is_first], 0, "between", MPI_INFO_NULL,
                                   MPI_ERRORS_ARE_FATAL, &between);
  MPI_Intercomm_merge(between, 0, &merged);
  CHECK(size_of(merged) == 3);
  talk_and_free(merged);
  MPI_Comm_disconnect(&between);
  MPI_Group_free(&sides[0]);
  MPI_Group_free(&sides[1]);
}

// Frees the communicator.
static int can_buffer_on(MPI_Comm comm) {
  int value = 0;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int code = MPI_Bsend(&value, 1, MPI_INT, 0, 0, comm);
  if (code == MPI_SUCCESS) MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
  return code == MPI_SUCCESS;
}

// Whatever derives from the session has its buffer, and nothing else has.
static void check_buffer(MPI_Session session) {
  static char space[MPI_BSEND_OVERHEAD + sizeof(int)];
  MPI_Session_attach_buffer(session, space, sizeof space);
  MPI_Comm self = comm_from(set_of(session, "mpi://SELF"), "");
  MPI_Comm derived;
  MPI_Group group;
  MPI_Group united;
  MPI_Comm_dup(self, &derived);
  CHECK(can_buffer_on(derived));
  MPI_Comm_split(self, 0, 0, &derived);
  CHECK(can_buffer_on(derived));
  MPI_Comm_group(self, &group);
  MPI_Group_union(MPI_GROUP_EMPTY, group, &united);
  MPI_Group_free(&group);
  CHECK(can_buffer_on(comm_from(united, "")));
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, self, &window);
  MPI_Win_get_group(window, &group);
  MPI_Win_free(&window);
  CHECK(can_buffer_on(comm_from(group, "")));
  MPI_Session other = open_session();
  CHECK(!can_buffer_on(comm_from(set_of(other, "mpi://SELF"), "")));
  MPI_Session_finalize(&other);

  MPI_Request flush;
  void* address = NULL;
  int size = 0;
  MPI_Session_flush_buffer(session);
  MPI_Session_iflush_buffer(session, &flush);
  MPI_Wait(&flush, MPI_STATUS_IGNORE);
  MPI_Session_detach_buffer(session, &address, &size);
  CHECK(address == space && size == sizeof space);
  CHECK(!can_buffer_on(self));
}

static void chapter(void) {
  check_error_handlers();
  MPI_Session session = open_session();
  CHECK(has_level(session, "MPI_THREAD_MULTIPLE"));
  check_process_sets(session);
  check_buffer(session);
  check_intercommunicator(session);
  MPI_Session_finalize(&session);
}

// --- Jobs that fail

static void left_open(void) { open_session(); }

static void once(void) { run_one_session("once"); }

static void world_only(void) {
  MPI_Init(NULL, NULL);
  MPI_Finalize();
}

static void world_then_session(void) {
  world_only();
  once();
}

static void session_then_world(void) {
  once();
  world_only();
}

static void world_too_early(void) {
  open_session();
  MPI_Barrier(MPI_COMM_WORLD);
}

static void world_too_late(void) {
  open_session();
  world_only();
  MPI_Barrier(MPI_COMM_SELF);
}

static void call_after_last_session(void) {
  MPI_Datatype pair;
  once();
  MPI_Type_contiguous(2, MPI_INT, &pair);
}

static void aborting(void) { MPI_Abort(comm_from(set_of(open_session(), "mpi://SELF"), ""), 42); }

int main(int argc, char** argv) {
  static const Scene scenes[] = {SCENE(repeated),
                                 SCENE(around_world),
                                 SCENE(after_world),
                                 SCENE(one_across_finalize),
                                 SCENE(alone),
                                 SCENE(after_first_has_exited),
                                 SCENE(after_first_has_finalized),
                                 SCENE(last_words_and_exit),
                                 SCENE(last_words_and_vanish),
                                 SCENE(forking),
                                 SCENE(finalized_at_exit),
                                 SCENE(in_threads),
                                 SCENE(threaded_library_in_plain_program),
                                 SCENE(threaded_library_in_serialized_program),
                                 SCENE(chapter),
                                 SCENE(left_open),
                                 SCENE(once),
                                 SCENE(world_only),
                                 SCENE(session_then_world),
                                 SCENE(world_then_session),
                                 SCENE(world_too_early),
                                 SCENE(world_too_late),
                                 SCENE(call_after_last_session),
                                 SCENE(aborting)};
  if (argc != 2) return EXIT_FAILURE;
  SCENE_NAMED(argv[1], scenes)();
  return EXIT_SUCCESS;
}
