// crash_scenes NAME: ranks that crash. The tests find a line by the comment at its end.
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/harness/scenes.h"

static int rank;
static int* volatile nowhere;
static void (*volatile no_function)(void);

__attribute__((always_inline)) static inline void store(int* place) { *place = 1; }  // stores

static void null_pointer(void) { store(nowhere); }  // inlines

static void* on_thread(void* unused) {
  null_pointer();
  return unused;
}

static void run_threads(void* (*body)(void*)) {
  pthread_t threads[3];
  for (int each = 0; each < 3; ++each) pthread_create(&threads[each], NULL, body, NULL);
  pthread_join(threads[0], NULL);
}

static void other_threads(void) { run_threads(on_thread); }

static void overflow(void) {
  if (nowhere == NULL) overflow();  // recurses
  ++rank;
}

static void* overflow_on_thread(void* unused) {
  overflow();
  return unused;
}

static void overflow_of_thread(void) { run_threads(overflow_on_thread); }
static void null_function(void) { no_function(); }  // calls nothing
static void aborts(void) { abort(); }               // aborts
static void trap(void) { __builtin_trap(); }
static void arithmetic(void) { raise(SIGFPE); }  // not every processor minds a division by zero

static void past_end_of_file(void) { store(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fileno(tmpfile()), 0)); }

// The unwinder meets a frame pointer that leads nowhere.
static void smashed_stack(void) {
  memset(__builtin_frame_address(0), 0x41, 256);
  store(nowhere);
}

static void in_mpi(void) {
  MPI_Sendrecv((void*)8, 99, MPI_INT, rank, 0, &rank, 99, MPI_INT, rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

// mpirun's SIGTERM must not get ahead of a slow rank.
static void two_ways(void) {
  signal(SIGTERM, SIG_IGN);
  MPI_Barrier(MPI_COMM_WORLD);
  rank == 2 ? aborts() : null_pointer();
}

static void only_rank_1(void) {
  if (rank == 1) null_pointer();
  pause();
}

static void in_child(void) {
  int status = 0;
  if (fork() == 0) null_pointer();
  wait(&status);
  printf("the child got signal %d\n", WTERMSIG(status));
}

static void after_closing_all(void) {
  for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
  null_pointer();
}

static void own_handler(int signal) { _exit(signal + 30); }

static void handled(void) { null_pointer(); }

static void handled_later(void) {
  signal(SIGSEGV, own_handler);
  null_pointer();
}

// This loses the flags of Plait's handler.
static void handled_for_a_while(void) {
  signal(SIGSEGV, signal(SIGSEGV, own_handler));
  null_pointer();
}

static void use_much_stack(int signal) {
  volatile char room[2 << 20];
  for (size_t place = sizeof room; place > 0; place -= 1024) room[place - 1] = (char)signal;
}

// The program has made no stack for signals, so it expects the usual one.
static void deep_handler(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
}

static void abort_on_signal(int signal) {
  (void)signal;
  abort();
}

// Of the stack that it gets, each signal takes up to AT_MINSIGSTKSZ.
static void handle_on_small_stack(size_t signals) {
  const size_t guard = 64 << 10;
  const size_t for_a_signal = getauxval(AT_MINSIGSTKSZ) != 0 ? getauxval(AT_MINSIGSTKSZ) : 4096;
  const size_t size = signals * for_a_signal + 2048;
  char* const start = mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start, guard, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = start + guard, .ss_size = size}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = abort_on_signal, .sa_flags = SA_ONSTACK}, NULL);
}

static void small_stack(void) { null_pointer(); }

static void small_stack_later(void) {
  handle_on_small_stack(2);
  null_pointer();
}

static struct sigaction earlier;

static void pass_on(int signal, siginfo_t* info, void* context) {
  earlier.sa_sigaction(signal, info, context);
}

// As a Java machine does with a fault that is not its own.
static void passed_on(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, &earlier);
  null_pointer();
}

// Plait's thread serves the window while the program is away.
static void in_progress_thread(void) {
  MPI_Win window;
  MPI_Win_create(mmap(NULL, 8, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 8, 1, MPI_INFO_NULL,
                 MPI_COMM_WORLD, &window);
  if (rank == 0) {
    close(creat("away", 0600));
  } else {
    while (access("away", F_OK) != 0) usleep(10000);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(0, window);
  }
  pause();
}

static const Scene scenes[] = {SCENE(null_pointer),
                               SCENE(other_threads),
                               SCENE(overflow),
                               SCENE(overflow_of_thread),
                               SCENE(null_function),
                               SCENE(aborts),
                               SCENE(trap),
                               SCENE(arithmetic),
                               SCENE(past_end_of_file),
                               SCENE(smashed_stack),
                               SCENE(in_mpi),
                               SCENE(two_ways),
                               SCENE(only_rank_1),
                               SCENE(in_child),
                               SCENE(after_closing_all),
                               SCENE(handled),
                               SCENE(handled_later),
                               SCENE(deep_handler),
                               SCENE(small_stack),
                               SCENE(small_stack_later),
                               SCENE(handled_for_a_while),
                               SCENE(passed_on),
                               SCENE(in_progress_thread)};

int main(int argc, char** argv) {
  Play* const play = SCENE_NAMED(argv[1], scenes);
  sigaction(SIGSEGV, NULL, &earlier);
  if (earlier.sa_handler == SIG_DFL && play == handled)
    signal(SIGSEGV, own_handler);  // as Rust's runtime does
  if (play == small_stack) handle_on_small_stack(1);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  play();  // plays
  return MPI_Finalize();
}
