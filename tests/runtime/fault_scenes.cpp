// fault_scenes SCENE: single faults, each with its right outcome. Files in the current folder are signals.
#include <mpi.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

int rank = 0;
std::vector<int> late_data;  // which MPI_Finalize must have filled with 1

void announce(const char* event) { const std::ofstream made(event); }

void compute_until(const char* event) {
  while (access(event, F_OK) != 0) usleep(1000);
}

void set_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = value;
  setrlimit(resource, &limit);
}

// Returns whether it is an error.
bool print_error(const char* call, int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  std::printf("rank %d: %s gave: %s\n", rank, call, text.data());
  return code != MPI_SUCCESS;
}

bool out_of_descriptors() {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int number = 42;
  if (rank == 0) {
    compute_until("starving");
    MPI_Send(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    return MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS;
  }
  set_limit(RLIMIT_NOFILE, 0);
  mknod("starving", S_IFREG | 0600, 0);
  const bool has_failed =
      print_error("MPI_Recv", MPI_Recv(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
  set_limit(RLIMIT_NOFILE, 256);
  number = 7;
  int again = 0;
  return has_failed && MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS &&
         MPI_Recv(&again, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
         again == 42 && number == 7;
}

// As under `ulimit -v`, when the program has taken all there is.
bool out_of_memory() {
  constexpr int messages = 200;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  std::vector<int> numbers(1000, rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    set_limit(RLIMIT_AS, pages * getpagesize());
    for (void* volatile taken = &rank; taken != nullptr;) taken = std::malloc(64);
    mknod("starving", S_IFREG | 0600, 0);
  }
  compute_until("starving");
  bool is_sound = true;
  for (int step = 0; step < messages; ++step) {
    const int code = rank == 0 ? MPI_Send(numbers.data(), 1000, MPI_INT, 1, step, MPI_COMM_WORLD)
                               : MPI_Recv(numbers.data(), 1000, MPI_INT, 0, messages - 1 - step,
                                          MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    is_sound &= code == MPI_SUCCESS && numbers.back() == 0;
  }
  set_limit(RLIMIT_AS, RLIM_INFINITY);
  return is_sound;
}

// The test cuts the network after "ready". With `source` any, the lost peer is the only one who could send.
bool lose_peer(int source, bool takes_errors_here) {
  MPI_Comm in_use = MPI_COMM_NULL;
  MPI_Comm other = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &in_use);
  MPI_Comm_dup(MPI_COMM_WORLD, &other);
  MPI_Comm_set_errhandler(takes_errors_here ? in_use : other, MPI_ERRORS_RETURN);
  MPI_Barrier(in_use);
  announce(rank == 0 ? "ready.0" : "ready.1");
  int number = 0;
  const bool has_failed =
      print_error("MPI_Recv", MPI_Recv(&number, 1, MPI_INT, source, 0, in_use, MPI_STATUS_IGNORE)) &&
      print_error("MPI_Probe", MPI_Probe(source, 0, in_use, MPI_STATUS_IGNORE)) &&
      print_error("MPI_Barrier", MPI_Barrier(in_use));
  announce(rank == 0 ? "failed.0" : "failed.1");
  compute_until(rank == 0 ? "failed.1" : "failed.0");
  return has_failed;
}

// The receiver is in MPI_Finalize before the message is sent. One more of each has no partner.
bool free_both_ends(int count, int source) {
  static std::vector<int> unmatched(1 << 20);
  late_data.assign(count, 1 - rank);
  std::array<MPI_Request, 2> requests{};
  if (rank == 0) {
    compute_until("freed");
    MPI_Isend(late_data.data(), count, MPI_INT, 1, 0, MPI_COMM_WORLD, requests.data());
    MPI_Isend(unmatched.data(), 1 << 20, MPI_INT, 1, 1, MPI_COMM_WORLD, &requests[1]);
  } else {
    MPI_Irecv(late_data.data(), count, MPI_INT, source, 0, MPI_COMM_WORLD, requests.data());
    MPI_Irecv(unmatched.data(), 1, MPI_INT, source, 2, MPI_COMM_WORLD, &requests[1]);
  }
  for (MPI_Request& request : requests) {
    if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  }
  announce("freed");
  return true;
}

// The standard's own example: the peer is in MPI_Finalize by the time that the send is cancelled.
bool cancel_at_finalize() {
  if (rank == 1) {
    announce("finalizing");
    return true;
  }
  compute_until("finalizing");
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  int is_done = 0;
  for (int look = 0; look < 100 && is_done == 0; ++look, usleep(1000))
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  if (is_done != 0) return false;
  MPI_Status status;
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  int is_cancelled = 0;
  MPI_Test_cancelled(&status, &is_cancelled);
  return is_cancelled != 0;
}

// MPI_COMM_WORLD stays fatal.
bool fail_on_freed_communicator() {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  std::array<int, 2> numbers{};
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Isend(numbers.data(), 2, MPI_INT, 1, 0, comm, &request);
  if (rank == 1) MPI_Irecv(numbers.data(), 1, MPI_INT, 0, 0, comm, &request);
  MPI_Comm_free(&comm);
  return print_error("MPI_Wait", MPI_Wait(&request, MPI_STATUS_IGNORE)) == (rank == 1);
}

bool has_raised_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur == limit.rlim_max;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, bool (*)()> scenes{
      {"out_of_descriptors", out_of_descriptors},
      {"out_of_memory", out_of_memory},
      {"lost_peer", [] { return lose_peer(1 - rank, true); }},
      {"lost_only_source", [] { return lose_peer(MPI_ANY_SOURCE, true); }},
      {"lost_peer_fatally", [] { return lose_peer(MPI_ANY_SOURCE, false); }},
      {"freed_small", [] { return free_both_ends(1, MPI_ANY_SOURCE); }},
      {"freed_large", [] { return free_both_ends(1 << 20, 0); }},
      {"cancel_at_finalize", cancel_at_finalize},
      {"freed_communicator", fail_on_freed_communicator},
      {"descriptor_limit", has_raised_descriptor_limit}};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!scenes.at(argv[1])()) MPI_Abort(MPI_COMM_WORLD, 3);
  MPI_Finalize();
  return std::ranges::count(late_data, 1) == std::ssize(late_data) ? 0 : 4;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fault_scenes: %s\n", error.what());
  return 2;
}
