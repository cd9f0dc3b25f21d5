// rail_traffic FOLDER [ROUNDS [WORDS]]: checked traffic round a ring, both ways, at sizes from a word to 2
// MiB, or to WORDS. Files in FOLDER steer it. While `rest` exists there, the last rank makes `resting`, and
// no MPI call.

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "tests/rails/steering.hpp"

namespace {

constexpr std::array words_per_message{1, 100, 262'144, 3, 4'000, 40'000, 8'000, 1, 131'073, 7, 2'000, 1};
constexpr int tag = 0;  // the same for all, so that a message out of order lands in the wrong buffer

using Word = std::uint64_t;

struct Message {
  std::vector<Word> words;

  static Word first_word(int round, int sender, std::size_t index) {
    return (Word(round) << 48) + (Word(sender) << 40) + (Word(index) << 32);
  }

  void fill(Word first) {
    Word* const data = words.data();
    for (std::size_t i = 0, count = words.size(); i < count; ++i) data[i] = first + i;
  }

  bool holds(Word first) const {
    const Word* const data = words.data();
    for (std::size_t i = 0, count = words.size(); i < count; ++i) {
      if (data[i] != first + i) return false;
    }
    return true;
  }
};

class Ring {
 public:
  explicit Ring(int most_words) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (const int words : words_per_message)
      outgoing_.push_back({std::vector<Word>(std::min(words, most_words))});
    incoming_ = outgoing_;
  }

  void exchange(int round) {
    const int step = round % 2 == 0 ? 1 : size - 1;
    const int to = (rank + step) % size;
    const int from = (rank + size - step) % size;
    std::vector<MPI_Request> requests;
    for (std::size_t i = 0; i < outgoing_.size(); ++i) {
      const int count = static_cast<int>(outgoing_[i].words.size());
      outgoing_[i].fill(Message::first_word(round, rank, i));
      MPI_Irecv(incoming_[i].words.data(), count, MPI_UINT64_T, from, tag, MPI_COMM_WORLD,
                &requests.emplace_back());
      MPI_Isend(outgoing_[i].words.data(), count, MPI_UINT64_T, to, tag, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    for (std::size_t i = 0; i < incoming_.size(); ++i) {
      if (incoming_[i].holds(Message::first_word(round, from, i))) continue;
      std::fprintf(stderr, "rank %d: message %zu of round %d is wrong\n", rank, i, round);
      MPI_Abort(MPI_COMM_WORLD, 3);
    }
  }

  int rank = 0;
  int size = 0;

 private:
  std::vector<Message> outgoing_;
  std::vector<Message> incoming_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const int most_rounds = argc > 2 ? std::stoi(argv[2]) : -1;
  MPI_Init(&argc, &argv);
  Ring ring(argc > 3 ? std::stoi(argv[3]) : INT_MAX);
  const Steering steering(argv[1]);

  int round = 0;
  double longest = 0;
  for (bool stop = false; !stop;) {
    const double start = MPI_Wtime();
    while (ring.rank == ring.size - 1 && steering.has("rest")) {
      steering.announce("resting");
      usleep(20'000);
    }
    ring.exchange(round++);
    stop = steering.end_round(MPI_COMM_WORLD, round == most_rounds);
    longest = std::max(longest, MPI_Wtime() - start);
  }
  if (ring.rank == 0) std::printf("checked %d rounds; the longest took %.2f s\n", round, longest);
  MPI_Finalize();
}
