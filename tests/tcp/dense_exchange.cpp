// dense_exchange FOLDER WORDS: every rank sends to every other, and then all to one, with messages of one
// word and of WORDS. Files in FOLDER steer it, and `-` stands for one round. While `rest` exists there, rank
// 0 makes `resting`, and the others wait for it. At the end each rank opens some files.

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "tests/rails/steering.hpp"

namespace {

int rank = 0;
int size = 0;

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "rank %d: %s\n", rank, what);
  MPI_Abort(MPI_COMM_WORLD, 3);
}

long word_of(int round, int from, int to, int index) {
  return ((long(round) * size + from) * size + to) ^ long(index) << 40;
}

// Ranks below `receivers` get a message from everyone.
void exchange(int round, int receivers, int words) {
  std::vector<long> outgoing(std::size_t(receivers) * words);
  std::vector<long> incoming(rank < receivers ? std::size_t(size) * words : 0);
  std::vector<MPI_Request> requests;
  for (int step = 0; step < size; ++step) {
    const int peer = (rank + step) % size;
    const std::size_t start = std::size_t(peer) * words;
    if (rank < receivers)
      MPI_Irecv(&incoming[start], words, MPI_LONG, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
    if (peer >= receivers) continue;
    for (int i = 0; i < words; ++i) outgoing[start + i] = word_of(round, rank, peer, i);
    MPI_Isend(&outgoing[start], words, MPI_LONG, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
  }
  MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  for (std::size_t i = 0; i < incoming.size(); ++i)
    require(incoming[i] == word_of(round, int(i / words), rank, int(i % words)), "a message is wrong");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const int words = std::stoi(argv[2]);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const std::optional<Steering> steering =
      argv[1] != std::string("-") ? std::optional(Steering(argv[1])) : std::nullopt;

  int round = 0;
  do {
    for (const int receivers : {size, 1}) {
      for (const int length : {1, words}) exchange(round, receivers, length);
    }
    ++round;
    while (steering && rank == 0 && steering->has("rest")) {
      steering->announce("resting");
      usleep(20'000);
    }
  } while (steering && !steering->end_round(MPI_COMM_WORLD));

  for (int file = 0; file < 3; ++file)
    require(open("/dev/null", O_RDONLY) >= 0, "no descriptor is left to the program");
  if (rank == 0) std::printf("checked %d rounds\n", round);
  MPI_Finalize();
}
