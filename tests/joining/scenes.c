// joining-scenes SCENE [ARGUMENT]...: one side of a meeting between jobs. A spawned process plays the scene
// that its parent names. A check that fails ends the job.
#include <dirent.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/harness/scenes.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static char* program;
static char** arguments;
static int rank;
static MPI_Comm parent;

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "scenes.c:%d: %s is false on rank %d\n", line, text, rank);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int class_of(int code) {
  MPI_Error_class(code, &code);
  return code;
}

static void print_error(int code) {
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  puts(text);
}

static int number_of(int (*getter)(MPI_Comm, int*), MPI_Comm comm) {
  int number = 0;
  getter(comm, &number);
  return number;
}

static MPI_Info info_with(const char* key, const char* value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

static MPI_Comm spawn(char* scene, int ranks, MPI_Info info, MPI_Comm from) {
  MPI_Comm children;
  MPI_Comm_spawn(program, (char*[]){scene, NULL}, ranks, info, 0, from, &children, MPI_ERRCODES_IGNORE);
  return children;
}

static void check_sum_of_ranks(MPI_Comm comm) {
  const int size = number_of(MPI_Comm_size, comm);
  int sum = number_of(MPI_Comm_rank, comm);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
  CHECK(sum == size * (size - 1) / 2);
}

// Every pair swaps a large message.
static void talk(const MPI_Comm* others) {
  enum { count = 100000 };
  const int own = number_of(MPI_Comm_rank, *others), peers = number_of(MPI_Comm_remote_size, *others);
  int* out = malloc(sizeof(int) * count);
  int* in = malloc(sizeof(int) * count * peers);
  MPI_Request* requests = malloc(sizeof(MPI_Request) * 2 * peers);
  for (int i = 0; i < count; ++i) out[i] = own + i;
  for (int peer = 0; peer < peers; ++peer) {
    MPI_Irecv(in + (size_t)peer * count, count, MPI_INT, peer, 0, *others, &requests[peer]);
    MPI_Isend(out, count, MPI_INT, peer, 0, *others, &requests[peers + peer]);
  }
  MPI_Waitall(2 * peers, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < count * peers; ++i) CHECK(in[i] == i / count + i % count);
  free(requests), free(in), free(out);
}

static void talk_and_part(MPI_Comm* others) {
  talk(others);
  MPI_Comm merged;
  MPI_Intercomm_merge(*others, 0, &merged);
  MPI_Comm_disconnect(others);
  check_sum_of_ranks(merged);
  MPI_Comm_disconnect(&merged);
}

static void child(void) {
  char host[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(host, &length);
  printf("child %d on %s\n", rank, host);
  talk_and_part(&parent);
  MPI_Comm_get_parent(&parent);
  CHECK(parent == MPI_COMM_NULL);
}

// parent RANKS [HOSTS]
static void parents(void) {
  MPI_Comm children = spawn("child", atoi(arguments[0]),
                            arguments[1] ? info_with("host", arguments[1]) : MPI_INFO_NULL, MPI_COMM_WORLD);
  CHECK(number_of(MPI_Comm_remote_size, children) == atoi(arguments[0]));
  talk_and_part(&children);
}

static void lasting_child(void) { talk(&parent); }

static void lasting_parents(void) {
  MPI_Comm children = spawn("lasting_child", 3, MPI_INFO_NULL, MPI_COMM_WORLD);
  talk(&children);
}

static void middle(void) {
  MPI_Comm children = spawn("child", 1, MPI_INFO_NULL, MPI_COMM_WORLD);
  talk_and_part(&parent);
  talk_and_part(&children);
}

static void grandparents(void) {
  MPI_Comm children = spawn("middle", 2, MPI_INFO_NULL, MPI_COMM_WORLD);
  talk_and_part(&children);
}

static void numbered_child(void) {
  int *number = NULL, is_set = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &is_set);
  printf("rank %d runs program %d with '%s'\n", rank, *number, arguments[0]);
}

// Nobody disconnects, so the jobs finalize together.
static void several_programs(void) {
  char* first[] = {"numbered_child", "a b", NULL};
  char* second[] = {"numbered_child", "$HOME", NULL};
  int codes[4] = {-1, -1, -1, -1};
  MPI_Comm children;
  MPI_Comm_spawn_multiple(2, (char*[]){program, program}, (char**[]){first, second}, (int[]){3, 1},
                          (MPI_Info[]){info_with("soft", "1:2"), MPI_INFO_NULL}, 0, MPI_COMM_WORLD, &children,
                          codes);
  CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS && codes[2] == MPI_ERR_SPAWN &&
        codes[3] == MPI_SUCCESS);
}

static void missing_program(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (char** name = arguments; *name != NULL; ++name) {
    int codes[2] = {0, 0};
    MPI_Comm children;
    const int code =
        MPI_Comm_spawn(*name, MPI_ARGV_NULL, 2, MPI_INFO_NULL, 1, MPI_COMM_WORLD, &children, codes);
    CHECK(class_of(code) == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN && children == MPI_COMM_NULL);
    if (rank == 0) print_error(code);
  }
  MPI_Comm children = spawn("child", 1, MPI_INFO_NULL, MPI_COMM_WORLD);
  talk_and_part(&children);
}

// Parents and first children are one group, and the second children another. The children meet only here.
static void join_siblings(MPI_Comm local, MPI_Comm bridge) {
  MPI_Comm others;
  MPI_Intercomm_create(local, 0, bridge, 0, 7, &others);
  talk_and_part(&others);
}

static void elder_child(void) {
  MPI_Comm family;
  MPI_Intercomm_merge(parent, 1, &family);
  join_siblings(family, MPI_COMM_NULL);
}

static void younger_child(void) { join_siblings(MPI_COMM_WORLD, parent); }

static void siblings(void) {
  MPI_Comm family, elder = spawn("elder_child", 2, MPI_INFO_NULL, MPI_COMM_WORLD);
  MPI_Intercomm_merge(elder, 0, &family);
  join_siblings(family, spawn("younger_child", 2, MPI_INFO_NULL, MPI_COMM_WORLD));
}

// A process is the same in every communicator that has it.
static void compare_groups(MPI_Comm others, bool is_child) {
  MPI_Comm merged, made, again, again_merged;
  MPI_Group own, world, remote, all, both;
  int likeness = 0;
  MPI_Intercomm_merge(others, is_child, &merged);
  MPI_Intercomm_create(MPI_COMM_WORLD, 0, others, 0, 1, &again);
  MPI_Intercomm_merge(again, is_child, &again_merged);
  MPI_Comm_compare(merged, again_merged, &likeness);
  CHECK(likeness == MPI_CONGRUENT);
  MPI_Comm_group(others, &own);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_compare(own, world, &likeness);
  CHECK(likeness == MPI_IDENT);
  MPI_Comm_remote_group(again, &remote);
  MPI_Comm_group(merged, &all);
  MPI_Group_union(is_child ? remote : world, is_child ? world : remote, &both);
  MPI_Group_compare(both, all, &likeness);
  CHECK(likeness == MPI_IDENT);
  MPI_Comm_create_from_group(both, "both", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
  check_sum_of_ranks(made);
  MPI_Intercomm_create_from_groups(world, 0, remote, 0, "sides", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
  talk_and_part(&made);
}

static void merge_from_groups(MPI_Comm others) {
  MPI_Comm merged, made;
  MPI_Group all;
  MPI_Intercomm_merge(others, 0, &merged);
  MPI_Comm_group(merged, &all);
  MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
  check_sum_of_ranks(made);
  MPI_Comm_free(&made), MPI_Comm_free(&merged), MPI_Comm_disconnect(&others);
}

static void merging_child(void) { merge_from_groups(parent); }

static void group_child(void) { compare_groups(parent, true); }

static void groups(void) {
  compare_groups(spawn("group_child", 2, MPI_INFO_NULL, MPI_COMM_WORLD), false);
  for (int round = 0; round < 2; ++round)
    merge_from_groups(spawn("merging_child", 1, MPI_INFO_NULL, MPI_COMM_WORLD));
}

static void dying_child(void) {
  MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
  if (rank == 1) raise(SIGKILL);
  CHECK(MPI_Comm_disconnect(&parent) == MPI_SUCCESS && parent == MPI_COMM_NULL);
}

static void bereaved_parent(void) {
  MPI_Comm children = spawn("dying_child", 3, MPI_INFO_NULL, MPI_COMM_WORLD);
  MPI_Comm_disconnect(&children);
}

static void patient_child(void) {
  MPI_Recv(NULL, 0, MPI_INT, 0, 2, parent, MPI_STATUS_IGNORE);
  MPI_Recv(NULL, 0, MPI_INT, 0, 1, parent, MPI_STATUS_IGNORE);
}

// The session goes on after MPI_Finalize, with a message under way.
static void lasting_session(void) {
  MPI_Session session;
  MPI_Group self;
  MPI_Comm own;
  MPI_Request request;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://SELF", &self);
  MPI_Comm_create_from_group(self, "own", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
  MPI_Comm children = spawn("patient_child", 1, MPI_INFO_NULL, own);
  MPI_Issend(NULL, 0, MPI_INT, 0, 1, children, &request);
  MPI_Finalize();
  MPI_Send(NULL, 0, MPI_INT, 0, 2, children);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Session_finalize(&session);
}

// It fails once its parent's last words, which no newline sends on their way, have reached their file.
static void lingering_child(void) {
  MPI_Comm_disconnect(&parent);
  for (struct stat file = {0}; file.st_size == 0; usleep(1000)) stat("last-words", &file);
  MPI_Abort(MPI_COMM_WORLD, 7);
}

static void hasty_parent(void) {
  MPI_Comm children = spawn("lingering_child", 1, MPI_INFO_NULL, MPI_COMM_WORLD);
  MPI_Comm_disconnect(&children);
  fputs("farewell", fopen("last-words", "w"));
}

static void failing_child(void) { abort(); }

static void doomed_parent(void) { MPI_Barrier(spawn("failing_child", 1, MPI_INFO_NULL, MPI_COMM_WORLD)); }

static void brief_child(void) {
  MPI_Barrier(parent);
  MPI_Comm_disconnect(&parent);
}

static int open_descriptors(void) {
  int count = 0;
  DIR* folder = opendir("/proc/self/fd");
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

static long mapped_pages(void) {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK(fscanf(file, "%ld", &pages) == 1);
  fclose(file);
  return pages;
}

static void* spawn_rounds(void* comm) {
  for (int round = 0; round < atoi(arguments[0]); ++round) {
    MPI_Comm children = spawn("brief_child", 1, MPI_INFO_NULL, *(MPI_Comm*)comm);
    MPI_Barrier(children);
    MPI_Comm_disconnect(&children);
  }
  return NULL;
}

// rounds COUNT: twice that many, of which the second half must need nothing more.
static void rounds(void) {
  MPI_Comm world = MPI_COMM_WORLD;
  spawn_rounds(&world);
  const int descriptors = open_descriptors();
  const long pages = mapped_pages();
  spawn_rounds(&world);
  printf("%d more descriptors, %ld more pages\n", open_descriptors() - descriptors, mapped_pages() - pages);
}

static void threads(void) {
  pthread_t spawners[3];
  MPI_Comm comms[3];
  for (int i = 0; i < 3; ++i) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int i = 0; i < 3; ++i) pthread_create(&spawners[i], NULL, spawn_rounds, &comms[i]);
  for (int i = 0; i < 50; ++i) check_sum_of_ranks(MPI_COMM_WORLD);
  for (int i = 0; i < 3; ++i) pthread_join(spawners[i], NULL);
}

// The child's message is still on its way when both free the communicator.
static void hasty_child(void) {
  static int data[1 << 20] = {[(1 << 20) - 1] = 42};
  MPI_Request request;
  MPI_Isend(data, 1 << 20, MPI_INT, 0, 0, parent, &request);
  MPI_Request_free(&request);
  MPI_Comm_free(&parent);
}

static void early_free(void) {
  static int data[1 << 20];
  MPI_Request request;
  MPI_Comm children = spawn("hasty_child", 1, MPI_INFO_NULL, MPI_COMM_SELF);
  MPI_Irecv(data, 1 << 20, MPI_INT, MPI_ANY_SOURCE, 0, children, &request);
  MPI_Comm_free(&children);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(data[(1 << 20) - 1] == 42);
}

static MPI_Comm accept_client(const char* port) {
  MPI_Comm client;
  MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &client);
  return client;
}

static void offer_service(char* port) {
  if (rank != 0) return;
  MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Publish_name("a service/with any name", MPI_INFO_NULL, port);
  printf("port %s\n", port);
  fflush(stdout);
}

// server CLIENTS
static void server(void) {
  char port[MPI_MAX_PORT_NAME] = "";
  offer_service(port);
  for (int served = 0; served < atoi(arguments[0]); ++served) {
    MPI_Comm client = accept_client(port);
    talk_and_part(&client);
  }
  if (rank != 0) return;
  MPI_Unpublish_name("a service/with any name", MPI_INFO_NULL, port);
  MPI_Close_port(port);
}

static MPI_Comm connect_to_service(void) {
  char port[MPI_MAX_PORT_NAME] = "";
  if (rank == 0 && arguments[0] == NULL) MPI_Lookup_name("a service/with any name", MPI_INFO_NULL, port);
  MPI_Comm service;
  MPI_Comm_connect(arguments[0] ? arguments[0] : port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &service);
  return service;
}

// client [PORT]
static void client(void) {
  MPI_Comm service = connect_to_service();
  talk_and_part(&service);
}

static void dying_client(void) {
  MPI_Barrier(connect_to_service());
  raise(SIGKILL);
}

// Each rank waits for a client's rank that it may never have talked to.
static void deserted_server(void) {
  char port[MPI_MAX_PORT_NAME] = "";
  offer_service(port);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm client = accept_client(port);
  MPI_Barrier(client);
  CHECK(MPI_Recv(NULL, 0, MPI_INT, 1, 0, client, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  MPI_Comm_free(&client);
  check_sum_of_ranks(MPI_COMM_WORLD);
}

static void port_errors(void) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm none;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK(class_of(MPI_Lookup_name("unknown", MPI_INFO_NULL, port)) == MPI_ERR_NAME);
  CHECK(class_of(MPI_Unpublish_name("unknown", MPI_INFO_NULL, "port")) == MPI_ERR_SERVICE);
  CHECK(class_of(MPI_Comm_connect("no port", MPI_INFO_NULL, 0, MPI_COMM_WORLD, &none)) == MPI_ERR_PORT);
  CHECK(class_of(MPI_Comm_accept("no port", MPI_INFO_NULL, 0, MPI_COMM_WORLD, &none)) == MPI_ERR_PORT);
  CHECK(class_of(MPI_Comm_join(-1, &none)) == MPI_ERR_ARG);
  MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Info briefly = info_with("timeout", "0.01");
  CHECK(class_of(MPI_Comm_connect(port, briefly, 0, MPI_COMM_WORLD, &none)) == MPI_ERR_PORT);
  CHECK(class_of(MPI_Comm_accept(port, briefly, 0, MPI_COMM_WORLD, &none)) == MPI_ERR_PORT);
  MPI_Close_port(port);
  CHECK(class_of(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &none)) == MPI_ERR_PORT);
  CHECK(class_of(MPI_Close_port(port)) == MPI_ERR_PORT);
}

static void halves_of_one_job(void) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm half, others;
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Bcast(port, MPI_MAX_PORT_NAME, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  (rank % 2 == 0 ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, half, &others);
  talk_and_part(&others);
}

static int sockets[2];

static void join_over_socket(void) {
  char byte = 0;
  MPI_Comm other;
  MPI_Comm_join(sockets[0], &other);
  CHECK(write(sockets[0], "x", 1) == 1 && read(sockets[0], &byte, 1) == 1 && byte == 'x');
  talk_and_part(&other);
}

static int use_only_a_session(void) {
  MPI_Session session;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  return MPI_Session_finalize(&session);
}

int main(int argc, char** argv) {
  static const Scene scenes[] = {SCENE(child),           SCENE(parents),
                                 SCENE(lasting_child),   SCENE(lasting_parents),
                                 SCENE(middle),          SCENE(grandparents),
                                 SCENE(numbered_child),  SCENE(several_programs),
                                 SCENE(missing_program), SCENE(elder_child),
                                 SCENE(younger_child),   SCENE(siblings),
                                 SCENE(merging_child),   SCENE(dying_child),
                                 SCENE(bereaved_parent), SCENE(patient_child),
                                 SCENE(lasting_session), SCENE(group_child),
                                 SCENE(groups),          SCENE(lingering_child),
                                 SCENE(hasty_parent),    SCENE(failing_child),
                                 SCENE(doomed_parent),   SCENE(brief_child),
                                 SCENE(rounds),          SCENE(threads),
                                 SCENE(hasty_child),     SCENE(early_free),
                                 SCENE(server),          SCENE(client),
                                 SCENE(dying_client),    SCENE(deserted_server),
                                 SCENE(port_errors),     SCENE(halves_of_one_job),
                                 SCENE(join_over_socket)};
  if (argc == 1) return use_only_a_session();
  Play* const play = SCENE_NAMED(argv[1], scenes);
  program = argv[0];
  arguments = argv + 2;
  if (play == join_over_socket) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    if (fork() == 0) sockets[0] = sockets[1];
  }

  int level = 0;
  MPI_Init_thread(NULL, NULL, play == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_get_parent(&parent);
  play();
  if (play != lasting_session) MPI_Finalize();
  if (rank == 0 && play != brief_child) printf("%s has ended\n", argv[1]);
  return EXIT_SUCCESS;
}
