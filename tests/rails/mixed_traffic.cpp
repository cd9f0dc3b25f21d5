// mixed_traffic FOLDER THREADS: checked traffic of many kinds between all ranks, steered through FOLDER.
// Each thread has a communicator and a window of its own. All ranks draw the same plan for each of its
// rounds.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <random>
#include <thread>
#include <vector>

#include "tests/rails/steering.hpp"

namespace {

using Word = std::uint64_t;

constexpr std::array most_words{1, 16, 500, 4'000, 9'000, 60'000, 300'000};
constexpr int most_reduced_words = 30'000;
// A window has these counters, which all ranks add to, and then room for the puts of one rank.
constexpr int counters = 10'000;
constexpr int most_put_words = 40'000;

// A send or a receive buffer. Where it is strided, every other word is a gap that must stay as it was.
class Words {
 public:
  explicit Words(int capacity) : memory_(2 * std::size_t(capacity)) {}

  void shape(int count, bool is_strided) {
    count_ = count;
    stride_ = is_strided ? 2 : 1;
    std::fill_n(memory_.begin(), count * stride_, gap);
  }

  void fill(Word first) {
    for (std::size_t i = 0; i < count_; ++i) memory_[i * stride_] = first + i;
  }

  bool holds(Word first, Word step = 1) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (memory_[i * stride_] != first + i * step || (is_strided() && memory_[2 * i + 1] != gap))
        return false;
    }
    return true;
  }

  Word* data() { return memory_.data(); }
  bool is_strided() const { return stride_ == 2; }

 private:
  static constexpr Word gap = ~Word{0};

  std::vector<Word> memory_;
  std::size_t count_ = 0;
  std::size_t stride_ = 1;
};

class Talker {
 public:
  explicit Talker(int seed) : plan_(seed) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
    MPI_Type_create_resized(MPI_UINT64_T, 0, 2 * sizeof(Word), &spaced_word_);
    MPI_Type_commit(&spaced_word_);
    for (const int words : most_words) messages_.push_back({Words(words), Words(words)});
    open_window(seed % 2 == 0);
  }

  // Returns the number of rounds.
  int run(const Steering& steering) {
    int rounds = 1;
    for (play_round(); !steering.end_round(comm_); play_round()) ++rounds;
    close_window(rounds);
    MPI_Type_free(&spaced_word_);
    MPI_Comm_free(&comm_);
    return rounds;
  }

 private:
  struct Message {
    Words sent;
    Words received;
    Word first = 0;
  };

  int draw(int choices) { return int(plan_() % choices); }
  MPI_Datatype type_of(const Words& words) const { return words.is_strided() ? spaced_word_ : MPI_UINT64_T; }

  void play_round() {
    const int step = 1 + draw(size_ - 1);
    const int from = (rank_ + size_ - step) % size_;
    for (std::size_t i = 0; i < messages_.size(); ++i)
      start(messages_[i], draw(most_words[i] + 1), (rank_ + step) % size_, from);
    use_window((rank_ + step) % size_, 1 + draw(draw(2) == 0 ? 100 : most_put_words));
    start_sum(draw(2) == 0 ? 1 : draw(most_reduced_words));
    finish_requests();
    for (const Message& message : messages_) expect(message.received.holds(message.first + from), "message");
    expect(sum_.holds(size_ * (size_ - 1) / 2, size_), "sum");
  }

  // All have one tag, so a message out of order lands in the wrong buffer.
  void start(Message& message, int count, int to, int from) {
    message.first = plan_();
    message.received.shape(count, draw(4) == 0);
    message.sent.shape(count, draw(4) == 0);
    message.sent.fill(message.first + rank_);
    MPI_Irecv(message.received.data(), count, type_of(message.received), from, draw(2) == 0 ? MPI_ANY_TAG : 0,
              comm_, &requests_.emplace_back());
    const auto send = draw(6) == 0 ? MPI_Issend : MPI_Isend;
    send(message.sent.data(), count, type_of(message.sent), to, 0, comm_, &requests_.emplace_back());
  }

  void start_sum(int count) {
    sum_.shape(count, false);
    sum_.fill(rank_);
    MPI_Iallreduce(MPI_IN_PLACE, sum_.data(), count, MPI_UINT64_T, MPI_SUM, comm_, &requests_.emplace_back());
  }

  void open_window(bool is_allocated) {
    constexpr MPI_Aint bytes = (counters + most_put_words) * sizeof(Word);
    if (is_allocated) {
      MPI_Win_allocate(bytes, sizeof(Word), MPI_INFO_NULL, comm_, &window_words_, &window_);
    } else {
      created_words_.resize(counters + most_put_words);
      window_words_ = created_words_.data();
      MPI_Win_create(window_words_, bytes, sizeof(Word), MPI_INFO_NULL, comm_, &window_);
    }
    std::fill_n(window_words_, counters, 0);
    MPI_Barrier(comm_);
    MPI_Win_lock_all(0, window_);
  }

  // Single and vector additions meet at rank 0's first counter.
  void use_window(int target, int count) {
    Word fetched = 0;
    MPI_Accumulate(ones_.data(), counters, MPI_UINT64_T, 0, 0, counters, MPI_UINT64_T, MPI_SUM, window_);
    MPI_Fetch_and_op(ones_.data(), &fetched, MPI_UINT64_T, 0, 0, MPI_SUM, window_);
    const Word first = plan_();
    put_.shape(count, draw(4) == 0);
    put_.fill(first);
    MPI_Put(put_.data(), count, type_of(put_), target, counters, count, MPI_UINT64_T, window_);
    MPI_Win_flush_all(window_);
    put_.shape(count, draw(4) == 0);
    MPI_Get(put_.data(), count, type_of(put_), target, counters, count, MPI_UINT64_T, window_);
    MPI_Win_flush(target, window_);
    expect(put_.holds(first), "put or get");
  }

  void close_window(int rounds) {
    MPI_Win_unlock_all(window_);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window_);
    const Word additions = rank_ == 0 ? Word(rounds) * size_ : 0;
    expect(window_words_[0] == 2 * additions, "counter");
    expect(std::count(window_words_ + 1, window_words_ + counters, additions) == counters - 1, "counter");
    MPI_Win_free(&window_);
  }

  void finish_requests() {
    const int count = int(requests_.size());
    const int manner = (draw(8) + rank_) % 8;
    if (manner == 0) usleep(5'000);  // long enough for the progress thread to take over
    for (int done = 0; manner == 1 && done == 0; usleep(200))
      MPI_Testall(count, requests_.data(), &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(count, requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

  void expect(bool is_right, const char* what) const {
    if (is_right) return;
    std::fprintf(stderr, "rank %d: a %s is wrong\n", rank_, what);
    MPI_Abort(MPI_COMM_WORLD, 3);
  }

  std::mt19937_64 plan_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Datatype spaced_word_ = MPI_DATATYPE_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<Message> messages_;
  Words sum_{most_reduced_words};
  std::vector<MPI_Request> requests_;
  MPI_Win window_ = MPI_WIN_NULL;
  Word* window_words_ = nullptr;
  std::vector<Word> created_words_;
  std::vector<Word> ones_ = std::vector<Word>(counters, 1);
  Words put_{most_put_words};
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int thread_count = std::stoi(argv[2]);
  int level = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, thread_count > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const Steering steering(argv[1]);

  std::vector<Talker> talkers;
  talkers.reserve(thread_count);
  for (int seed = 0; seed < thread_count; ++seed) talkers.emplace_back(seed);
  std::atomic<int> rounds = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (Talker& talker : talkers) threads.emplace_back([&] { rounds += talker.run(steering); });
  }
  if (rank == 0) std::printf("checked %d rounds\n", rounds.load());
  MPI_Finalize();
}
