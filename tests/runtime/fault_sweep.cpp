// fault_sweep KIND COUNT RANK: one rank fails to acquire something, after COUNT successes, somewhere in a
// series of calls. Each call must give the right result or an error, through its own communicator's handler.
// No buffer may be touched after its call, and later calls must work. The current folder must be empty.
#include <mpi.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <list>
#include <span>
#include <string>
#include <vector>

#include "injected_faults.hpp"

namespace {

constexpr int small = 2;
constexpr int large = 280'000;  // over 1 MiB, so that copying threads start
constexpr int retired = -77;

int rank = 0;
int size = 0;
MPI_Comm comm = MPI_COMM_NULL;
int errors_handled = 0;
int errors_returned = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "rank %d: expected that %s\n", rank, what);
  MPI_Abort(MPI_COMM_WORLD, 3);
}

void count_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { ++errors_handled; }

// Returns whether the call succeeded.
template <class Call>
bool attempt(const Call& call) {
  const int code = [&] {
    const injected_faults::InLibrary in_library;
    return call();
  }();
  errors_returned += code != MPI_SUCCESS;
  expect(errors_returned == errors_handled, "each error goes through the handler of its communicator");
  if (code != MPI_SUCCESS) injected_faults::relent();
  return code == MPI_SUCCESS;
}

// For one call. After it the memory is overwritten and kept, so that a late read or write shows.
class Numbers {
 public:
  Numbers(int count, int value) : numbers_(all_.emplace_back(count, value)) {}
  Numbers(const Numbers&) = delete;
  ~Numbers() {
    std::ranges::fill(numbers_, retired);
#ifdef __SANITIZE_ADDRESS__
    ASAN_POISON_MEMORY_REGION(numbers_.data(), numbers_.size_bytes());
#endif
  }

  int* data() const { return numbers_.data(); }
  void expect_all(int value) const {
    expect(are_all(numbers_, value), "a call that succeeds has the right data");
  }

  static void expect_all_untouched() {
    for (const std::vector<int>& numbers : all_) {
#ifdef __SANITIZE_ADDRESS__
      ASAN_UNPOISON_MEMORY_REGION(numbers.data(), numbers.size() * sizeof(int));
#endif
      expect(are_all(numbers, retired), "no buffer is touched after its call");
    }
  }

 private:
  static bool are_all(std::span<const int> numbers, int value) {
    return numbers.front() == value && std::equal(numbers.begin() + 1, numbers.end(), numbers.begin());
  }

  static inline std::list<std::vector<int>> all_;
  std::span<int> numbers_;
};

bool send(int peer, int tag, int count) {
  const Numbers out(count, tag);
  if (tag % 2 == 0) return attempt([&] { return MPI_Send(out.data(), count, MPI_INT, peer, tag, comm); });
  MPI_Request request = MPI_REQUEST_NULL;
  return attempt([&] { return MPI_Issend(out.data(), count, MPI_INT, peer, tag, comm, &request); }) &&
         attempt([&] { return MPI_Wait(&request, MPI_STATUS_IGNORE); });
}

bool receive(int peer, int tag, int count) {
  const Numbers in(count, -1);
  if (tag % 3 == 0 && !attempt([&] { return MPI_Probe(peer, tag, comm, MPI_STATUS_IGNORE); })) return false;
  if (!attempt([&] { return MPI_Recv(in.data(), count, MPI_INT, peer, tag, comm, MPI_STATUS_IGNORE); }))
    return false;
  in.expect_all(tag);
  return true;
}

template <class Transfer>
bool in_two_tries(const Transfer& transfer) {
  if (transfer()) return true;
  return transfer();
}

// Returns whether all messages got through.
bool pass_messages(int first_tag) {
  bool all_passed = true;
  int tag = first_tag;
  for (const int count : {small, large}) {
    for (int from = 0; from < size; ++from) {
      for (int to = 0; to < size; ++to, ++tag) {
        if (from == to) continue;
        if (rank == from) all_passed &= in_two_tries([&] { return send(to, tag, count); });
        if (rank == to) all_passed &= in_two_tries([&] { return receive(from, tag, count); });
      }
    }
  }
  return all_passed;
}

// Returns whether the call succeeded, and then checks that it gave this value throughout.
template <class Call>
bool collective(int count, int expected, const Call& call) {
  const Numbers own(count, rank + 1);
  const Numbers result(count, rank + 1);
  if (!attempt([&] { return call(own.data(), result.data()); })) return false;
  result.expect_all(expected);
  return true;
}

bool run_collectives() {
  const int sum = size * (size + 1) / 2;
  bool all_passed = attempt([] { return MPI_Barrier(comm); });
  for (const int count : {small, large}) {
    all_passed &= collective(
        count, sum, [&](int* in, int* out) { return MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, comm); });
    all_passed &= collective(count, size,
                             [&](int*, int* out) { return MPI_Bcast(out, count, MPI_INT, size - 1, comm); });
  }
  all_passed &= collective(large, sum, [&](int* in, int* out) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int code = MPI_Iallreduce(in, out, large, MPI_INT, MPI_SUM, comm, &request);
    return code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
  return all_passed;
}

// Through files, since a peer may be lost.
void meet(const std::string& name) {
  const std::ofstream own(name + std::to_string(rank));
  for (int peer = 0; peer < size; ++peer) {
    for (int flag = 0; access((name + std::to_string(peer)).c_str(), F_OK) != 0; usleep(200))
      MPI_Iprobe(0, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string kind = argv[1];
  const long successes = std::stol(argv[2]);
  const int victim = std::stoi(argv[3]);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  // Any other communicator would take messages to make, and first contacts are what is swept.
  comm = MPI_COMM_WORLD;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);

  if (rank == victim) injected_faults::begin(kind, successes);
  const bool have_messages_passed = pass_messages(0);
  run_collectives();
  if (rank == victim) std::printf("%s\n", injected_faults::end() ? "struck" : "spared");
  meet("swept.");

  // Without a reserve, the library may have to give a peer up. Its calls must return all the same.
  bool have_later_calls_passed = pass_messages(100);
  have_later_calls_passed &= run_collectives();
  expect(kind == "memory" || (have_messages_passed && have_later_calls_passed), "later calls work");
  expect(kind != "thread" || errors_returned == 0, "a job runs without helper threads");
  std::printf("rank %d had %d errors\n", rank, errors_returned);
  meet("ended.");
  MPI_Finalize();
  Numbers::expect_all_untouched();
} catch (const std::exception& error) {
  std::fprintf(stderr, "fault_sweep: %s\n", error.what());
  return 2;
}
