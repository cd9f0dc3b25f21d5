// fabric_traffic [COMMAND...]: ranks pass messages of many sizes round a ring and check every byte. Rank 0
// runs each shell command in turn while messages are in flight, with more traffic after each.
//
// Every large buffer is freed and comes back at the same address, so a stale registration would show.
#include <mpi.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <vector>

namespace {

constexpr std::size_t word_counts[] = {1, 100, 1000, 5000, 40'000, 500'000};
constexpr int rounds_per_phase = 3;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "fabric_traffic: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

class Words {
 public:
  explicit Words(std::size_t count)
      : count_(count),
        words_(static_cast<std::uint64_t*>(mmap(nullptr, count * sizeof *words_, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    require(words_ != MAP_FAILED, "no memory");
  }
  Words(const Words&) = delete;
  ~Words() { munmap(words_, count_ * sizeof *words_); }

  void fill(std::uint64_t seed) {
    for (std::size_t i = 0; i < count_; ++i) words_[i] = seed << 32 | i;
  }
  bool holds(std::uint64_t seed) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (words_[i] != (seed << 32 | i)) return false;
    }
    return true;
  }
  void* data() const { return words_; }

 private:
  std::size_t count_;
  std::uint64_t* words_;
};

void pass_round(int round, int rank, int size, const char* command) {
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  std::deque<Words> outgoing;
  std::deque<Words> incoming;
  std::vector<MPI_Request> requests;
  for (const std::size_t count : word_counts) {
    outgoing.emplace_back(count).fill(round * size + rank);
    MPI_Irecv(incoming.emplace_back(count).data(), int(count), MPI_UINT64_T, previous, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
    MPI_Isend(outgoing.back().data(), int(count), MPI_UINT64_T, next, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
  }
  if (command != nullptr && rank == 0) {
    MPI_Wait(&requests[requests.size() - 4], MPI_STATUS_IGNORE);  // by now the largest are under way
    // NOLINTNEXTLINE(bugprone-command-processor): the test names a shell command, to cut a rail
    require(std::system(command) == 0, command);
  }
  MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  for (const Words& words : incoming) require(words.holds(round * size + previous), "wrong data");
}

void on_signal(int /*signal*/) { std::_Exit(99); }

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGSEGV, on_signal);
  MPI_Init(&argc, &argv);
  require(std::signal(SIGSEGV, SIG_DFL) == on_signal, "a library replaced the program's signal handler");
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  for (int round = 0; round < argc * rounds_per_phase; ++round) {
    const bool starts_phase = round > 0 && round % rounds_per_phase == 0;
    pass_round(round, rank, size, starts_phase ? argv[round / rounds_per_phase] : nullptr);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::puts("all data arrived");
  MPI_Finalize();
}
