// Counts primes in tasks of uneven cost. Each rank draws its next task from a counter on rank 0, and adds
// its result to a total there. Rank 0 computes like the others: it need not call MPI to serve them.
//
//   mpicc -O2 task_counter.c -o task_counter
//   mpirun -n 4 ./task_counter

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

enum { limit = 1000000, primes_below_limit = 78498, tasks = 100, numbers_per_task = limit / tasks };

// The places in the window of rank 0.
enum { next_task, tasks_done, primes_found, places };

static bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor)
    if (number % divisor == 0) return false;
  return number > 1;
}

static int count_primes(int task) {
  int count = 0;
  for (int i = 0; i < numbers_per_task; ++i) count += is_prime(task * numbers_per_task + i);
  return count;
}

static int draw_task(MPI_Win window) {
  const int one = 1;
  int task;
  MPI_Fetch_and_op(&one, &task, MPI_INT, 0, next_task, MPI_SUM, window);
  MPI_Win_flush(0, window);
  return task;
}

static void report(int primes, MPI_Win window) {
  const int gains[] = {1, primes};  // for tasks_done and primes_found
  MPI_Accumulate(gains, 2, MPI_INT, 0, tasks_done, 2, MPI_INT, MPI_SUM, window);
  MPI_Win_flush_local(0, window);  // `gains` must last until MPI has read it
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int totals[places] = {0};
  MPI_Win window;
  MPI_Win_create(totals, rank == 0 ? sizeof totals : 0, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock_all(0, window);
  for (int task = draw_task(window); task < tasks; task = draw_task(window))
    report(count_primes(task), window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);  // waits for the other ranks

  const bool is_right = totals[tasks_done] == tasks && totals[primes_found] == primes_below_limit;
  if (rank == 0)
    printf("%d ranks did %d tasks and found %d primes below %d, which is %s\n", size, totals[tasks_done],
           totals[primes_found], limit, is_right ? "right" : "wrong");
  MPI_Finalize();
  return rank != 0 || is_right ? 0 : 1;
}
