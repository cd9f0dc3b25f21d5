/* Uses of MPI_T, and a job for a debugger. It builds against any MPI's header. */
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "../harness/scenes.h"

#define CHECK(condition)                                    \
  if (!(condition)) {                                       \
    fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
    exit(EXIT_FAILURE);                                     \
  }
#define OK(call) CHECK((call) == MPI_SUCCESS)

typedef unsigned long long Value;

static const char* program;
static int rank;
static MPI_T_pvar_session session;
static char payload[1 << 20];

static void open_tools(int required, int expected) {
  int provided = -1;
  OK(MPI_T_init_thread(required, &provided));
  CHECK(provided == expected);
  OK(MPI_T_pvar_session_create(&session));
}

static void start_mpi(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static MPI_T_pvar_handle watch(const char* name, int class) {
  int index = -1, count = 0;
  MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
  OK(MPI_T_pvar_get_index(name, class, &index));
  OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
  CHECK(count == 1);
  return handle;
}

static Value value_of(MPI_T_pvar_handle handle) {
  Value value = 0;
  OK(MPI_T_pvar_read(session, handle, &value));
  return value;
}

static void read_setting(const char* name, MPI_Datatype expected, void* value) {
  int index = -1, count = 0;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  OK(MPI_T_cvar_get_index(name, &index));
  OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &datatype, NULL, NULL, NULL, NULL, NULL));
  OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
  CHECK(datatype == expected && count <= 256);
  OK(MPI_T_cvar_read(handle, value));
  CHECK(MPI_T_cvar_write(handle, value) == MPI_T_ERR_CVAR_SET_NEVER);
  OK(MPI_T_cvar_handle_free(&handle));
  CHECK(handle == MPI_T_CVAR_HANDLE_NULL && MPI_T_cvar_read(handle, value) == MPI_T_ERR_INVALID_HANDLE);
}

static void print_settings(const char* when) {
  int streams = 0, check = 0;
  double timeout = 0;
  char ports[256], folders[256], threads[256];
  read_setting("PLAIT_TCP_STREAMS", MPI_INT, &streams);
  read_setting("PLAIT_CHECK", MPI_INT, &check);
  read_setting("PLAIT_HANG_TIMEOUT", MPI_DOUBLE, &timeout);
  read_setting("PLAIT_TCP_PORTS", MPI_CHAR, ports);
  read_setting("PLAIT_PLUGIN_PATH", MPI_CHAR, folders);
  read_setting("PLAIT_PROGRESS_THREADS", MPI_CHAR, threads);
  printf("%s: %d %d %g %s %s %s\n", when, streams, check, timeout, ports, folders, threads);
}

static void settings(void) {
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  print_settings("before");
  start_mpi();
  setenv("PLAIT_CHECK", "0", 1);
  print_settings("during");
  MPI_Finalize();
}

/* Each index answers, its name leads back to it, and it is in one category. */
static void check_catalog(void) {
  char name[128];
  int cvars = 0, pvars = 0, categories = 0, found = -1, class = -1, length = 0;
  OK(MPI_T_cvar_get_num(&cvars));
  OK(MPI_T_pvar_get_num(&pvars));
  OK(MPI_T_category_get_num(&categories));
  CHECK(cvars > 20 && pvars >= 10);
  for (int index = 0; index < cvars; ++index) {
    length = sizeof name;
    OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    OK(MPI_T_cvar_get_index(name, &found));
    CHECK(found == index && length == (int)strlen(name) + 1);
  }
  for (int index = 0; index < pvars; ++index) {
    length = sizeof name;
    OK(MPI_T_pvar_get_info(index, name, &length, NULL, &class, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                           NULL));
    OK(MPI_T_pvar_get_index(name, class, &found));
    CHECK(found == index);
  }
  CHECK(MPI_T_pvar_get_info(pvars, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) ==
        MPI_T_ERR_INVALID_INDEX);
  for (int index = 0; index < categories; ++index) {
    int own_cvars = 0, own_pvars = 0, members[2] = {-1, -1};
    OK(MPI_T_category_get_info(index, NULL, NULL, NULL, NULL, &own_cvars, &own_pvars, NULL));
    OK((own_cvars != 0 ? MPI_T_category_get_cvars : MPI_T_category_get_pvars)(index, 1, members));
    CHECK(members[0] >= 0 && members[1] == -1);
    cvars -= own_cvars;
    pvars -= own_pvars;
  }
  CHECK(cvars == 0 && pvars == 0);
}

static void check_texts_and_switches(void) {
  char name[8] = "";
  int index = 0, length = 0, items = 0, value = -1;
  MPI_T_enum enumeration = MPI_T_ENUM_NULL;
  OK(MPI_T_cvar_get_index("PLAIT_CHECK", &index));
  OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, &enumeration, NULL, NULL, NULL, NULL));
  CHECK(length == sizeof "PLAIT_CHECK" && name[0] == '\0');
  length = sizeof name;
  OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
  CHECK(strcmp(name, "PLAIT_C") == 0);
  OK(MPI_T_enum_get_info(enumeration, &items, NULL, NULL));
  OK(MPI_T_enum_get_item(enumeration, 1, &value, name, &length));
  CHECK(items == 2 && value == 1 && strcmp(name, "on") == 0);
  CHECK(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &items, NULL, NULL) == MPI_T_ERR_INVALID_HANDLE);
}

/* The error handler is fatal throughout. */
static void catalog(void) {
  int number = 0;
  CHECK(MPI_T_cvar_get_num(&number) == MPI_T_ERR_NOT_INITIALIZED);
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  check_catalog();
  check_texts_and_switches();
  start_mpi();
  OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &number));
  MPI_Barrier(MPI_COMM_WORLD);
  check_catalog();
  CHECK(MPI_T_cvar_get_num(NULL) == MPI_T_ERR_INVALID);
  CHECK(MPI_T_cvar_get_index("PLAIT_NOTHING", &number) == MPI_T_ERR_INVALID_NAME);
  CHECK(MPI_T_pvar_get_index("rails_up", MPI_T_PVAR_CLASS_TIMER, &number) == MPI_T_ERR_INVALID_NAME);
  MPI_T_pvar_handle level = watch("rails_up", MPI_T_PVAR_CLASS_LEVEL);
  CHECK(MPI_T_pvar_stop(session, level) == MPI_T_ERR_PVAR_NO_STARTSTOP);
  CHECK(MPI_T_pvar_reset(session, level) == MPI_T_ERR_PVAR_NO_WRITE);
  CHECK(MPI_T_pvar_start(MPI_T_PVAR_SESSION_NULL, level) == MPI_T_ERR_INVALID_SESSION);
  OK(MPI_T_pvar_handle_free(session, &level));
  CHECK(MPI_T_pvar_start(session, level) == MPI_T_ERR_INVALID_HANDLE);
  OK(MPI_T_finalize());
  MPI_Finalize();
  check_catalog();
  OK(MPI_T_pvar_session_free(&session));
  OK(MPI_T_finalize());
  CHECK(MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
}

/* On two ranks. Rank 1 says when rank 0 may go on, so that no other message is about. */
static void queues(void) {
  start_mpi();
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    MPI_T_pvar_handle unmatched = watch("unmatched_sends", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int tag = 1; tag <= 3; ++tag) MPI_Send(payload, 100, MPI_BYTE, 1, tag, MPI_COMM_WORLD);
    MPI_Isend(payload, sizeof payload, MPI_BYTE, 1, 4, MPI_COMM_WORLD, &request);
    MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(value_of(unmatched) == 1);
    MPI_Send(NULL, 0, MPI_BYTE, 1, 5, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(value_of(unmatched) == 0);
  } else {
    MPI_T_pvar_handle messages = watch("unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle bytes = watch("unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle posted = watch("posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle peak = watch("unexpected_messages_peak", MPI_T_PVAR_CLASS_HIGHWATERMARK);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 5, MPI_COMM_WORLD, &request);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    MPI_Probe(0, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(value_of(messages) == 4 && value_of(bytes) == 300 && value_of(posted) == 1);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv(payload, 100, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_T_pvar_handle later_peak = watch("unexpected_messages_peak", MPI_T_PVAR_CLASS_HIGHWATERMARK);
    for (int tag = 2; tag <= 4; ++tag)
      MPI_Recv(payload, sizeof payload, MPI_BYTE, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(value_of(messages) == 0 && value_of(posted) == 0 && value_of(peak) == 4 &&
          value_of(later_peak) == 3);
    OK(MPI_T_pvar_reset(session, peak));
    CHECK(value_of(peak) == 0 && value_of(later_peak) == 3);
  }
  MPI_Finalize();
}

static void exchange(void) {
  MPI_Sendrecv_replace(payload, sizeof payload, MPI_BYTE, rank ^ 1, 0, rank ^ 1, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
}

/* A sum counts only while it runs, and outlasts MPI_Finalize. */
static void sums(void) {
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  MPI_T_pvar_handle whole_run = watch("rail_bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
  OK(MPI_T_pvar_start(session, whole_run));
  start_mpi();
  MPI_T_pvar_handle sent = watch("rail_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
  exchange();
  CHECK(value_of(sent) == 0);
  OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
  exchange();
  OK(MPI_T_pvar_stop(session, sent));
  Value once = value_of(sent), taken = 0;
  exchange();
  OK(MPI_T_pvar_readreset(session, sent, &taken));
  CHECK(once >= sizeof payload && taken == once && value_of(sent) == 0);
  OK(MPI_T_pvar_write(session, sent, &once));
  MPI_Finalize();
  CHECK(value_of(sent) == once && value_of(whole_run) >= 3 * sizeof payload);
}

/* What a spawned job's rails have carried still counts when they are gone. */
static void departed(void) {
  MPI_Comm other = MPI_COMM_NULL;
  start_mpi();
  MPI_Comm_get_parent(&other);
  const int is_parent = other == MPI_COMM_NULL;
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  MPI_T_pvar_handle sent = watch("rail_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
  OK(MPI_T_pvar_start(session, sent));
  char* arguments[] = {"departed", NULL};
  if (is_parent)
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other, MPI_ERRCODES_IGNORE);
  MPI_Sendrecv_replace(payload, sizeof payload, MPI_BYTE, 0, 0, 0, 0, other, MPI_STATUS_IGNORE);
  MPI_Comm_disconnect(&other);
  CHECK(value_of(sent) >= sizeof payload && value_of(sent) < 100 * sizeof payload);
  MPI_Finalize();
}

/* On two hosts with two rails. The test cuts the second when it sees the file `ready`. */
static void failover(void) {
  start_mpi();
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  int index = 0, before = 0, after = 0;
  OK(MPI_T_category_changed(&before));
  for (int all_see_it = 0; !all_see_it; exchange()) {
    int sees_it = MPI_T_pvar_get_index("rails_up:tcp:rail2", MPI_T_PVAR_CLASS_LEVEL, &index) == MPI_SUCCESS;
    MPI_Allreduce(&sees_it, &all_see_it, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  }
  OK(MPI_T_category_changed(&after));
  CHECK(after > before);
  MPI_T_pvar_handle first = watch("rail_failovers:tcp:rail1", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle second = watch("rail_failovers:tcp:rail2", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle both = watch("rail_failovers", MPI_T_PVAR_CLASS_COUNTER);
  OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
  MPI_Barrier(MPI_COMM_WORLD);
  fclose(fopen("ready", "w"));
  for (int one_sees_it = 0; !one_sees_it; exchange()) {
    int sees_it = value_of(second) != 0;
    MPI_Allreduce(&sees_it, &one_sees_it, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  }
  const Value apart = value_of(first) + value_of(second);
  CHECK(value_of(both) >= apart);
  MPI_Finalize();
}

static atomic_int samples, stops_sampling;

static void* sample(void* unused) {
  MPI_T_pvar_handle sent = watch("rail_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
  MPI_T_pvar_handle posted = watch("posted_receives", MPI_T_PVAR_CLASS_LEVEL);
  OK(MPI_T_pvar_start(session, sent));
  for (Value latest = 0; !stops_sampling; ++samples) {
    const Value now = value_of(sent);
    CHECK(now >= latest && value_of(posted) <= 1);
    latest = now;
    usleep(100);
  }
  return unused;
}

/* The program asks for no threads, and the tool's thread runs on through MPI_Finalize. */
static void sample_beside(int begins_after_init) {
  pthread_t thread;
  if (begins_after_init) start_mpi();
  open_tools(MPI_THREAD_MULTIPLE, MPI_THREAD_MULTIPLE);
  pthread_create(&thread, NULL, sample, NULL);
  while (samples == 0) sched_yield();
  if (!begins_after_init) start_mpi();
  for (int round = 0; round < 30; ++round) exchange();
  MPI_Finalize();
  stops_sampling = 1;
  pthread_join(thread, NULL);
}
static void sampled_from_the_start(void) { sample_beside(0); }
static void sampled_after_init(void) { sample_beside(1); }

static void too_late_for_threads(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  open_tools(MPI_THREAD_MULTIPLE, MPI_THREAD_SERIALIZED);
  MPI_Finalize();
}

static FILE* file_of_rank(const char* stem) {
  char name[64];
  snprintf(name, sizeof name, "%s.%s", stem, getenv("PMI_RANK"));
  return fopen(name, "w");
}

/* For a debugger. It leaves a file before MPI_Init and one after, and ends when there is the file `go`. */
static void waiting(void) {
  char host[64];
  double timeout = -1;
  gethostname(host, sizeof host);
  FILE* file = file_of_rank("started");
  fprintf(file, "rank %s on %s is %d\n", getenv("PMI_RANK"), host, getpid());
  fclose(file);
  start_mpi();
  open_tools(MPI_THREAD_SINGLE, MPI_THREAD_SINGLE);
  read_setting("PLAIT_HOST_TIMEOUT", MPI_DOUBLE, &timeout);
  file = file_of_rank("joined");
  fprintf(file, "host timeout %g\n", timeout);
  fclose(file);
  while (access("go", F_OK) != 0) usleep(10000);
  MPI_Finalize();
}

int main(int argc, char** argv) {
  static const Scene scenes[] = {SCENE(settings),
                                 SCENE(catalog),
                                 SCENE(queues),
                                 SCENE(sums),
                                 SCENE(departed),
                                 SCENE(failover),
                                 SCENE(sampled_from_the_start),
                                 SCENE(sampled_after_init),
                                 SCENE(too_late_for_threads),
                                 SCENE(waiting)};
  program = argv[0];
  SCENE_NAMED(argc > 1 ? argv[1] : NULL, scenes)();
  return 0;
}
