// runtime_probe SCENE: what ranks do while they make no MPI call. Files in the current folder are their
// signals, so a scene that needs help from a call never ends.
#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

int rank = 0;

void announce(const char* event) { std::ofstream{event}; }

void compute_until(const char* event) {
  while (access(event, F_OK) != 0) usleep(1000);
}

bool all_are(const std::vector<int>& numbers, int value) {
  return std::ranges::count(numbers, value) == std::ssize(numbers);
}

// Rank 0 starts its side and computes, until rank 1 has completed the other side.
template <class Start>
bool completes_in_background(const char* event, Start start) {
  std::vector<int> numbers(4 << 20, rank + 1);
  MPI_Request request = MPI_REQUEST_NULL;
  const int expected = start(numbers, &request);
  if (rank == 0) compute_until(event);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 1) announce(event);
  return all_are(numbers, expected);
}

bool overlap() {
  const auto transfer_from = [](int sender) {
    return [sender](std::vector<int>& numbers, MPI_Request* request) {
      if (rank == sender) {
        MPI_Isend(numbers.data(), int(numbers.size()), MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, request);
      } else {
        MPI_Irecv(numbers.data(), int(numbers.size()), MPI_INT, sender, 0, MPI_COMM_WORLD, request);
      }
      return sender + 1;
    };
  };
  const auto sum = [](std::vector<int>& numbers, MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, numbers.data(), int(numbers.size()), MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                   request);
    return 3;
  };
  return completes_in_background("sent", transfer_from(0)) &&
         completes_in_background("received", transfer_from(1)) && completes_in_background("summed", sum);
}

// Calls that drive nothing themselves do not keep the progress thread out.
bool overlap_between_calls() {
  std::vector<int> numbers(4 << 20, rank);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) {
    MPI_Recv(numbers.data(), int(numbers.size()), MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    announce("crossed");
    return all_are(numbers, 0);
  }
  MPI_Isend(numbers.data(), int(numbers.size()), MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  while (access("crossed", F_OK) != 0) {
    MPI_Send(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    usleep(100);
  }
  return MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

// After transfers that need the helper threads, says where each may run.
bool helper_cpus() {
  if (!overlap()) return false;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || line != "Name:\tplait") continue;
    while (status >> line && line != "Cpus_allowed_list:") {
    }
    status >> line;
    std::printf("helper on %s\n", line.c_str());
  }
  return true;
}

// The last messages of a burst leave although no call follows them.
bool burst() {
  MPI_Barrier(MPI_COMM_WORLD);
  bool in_order = true;
  for (int i = 0; i < 20; ++i) {
    int number = i;
    if (rank == 0) MPI_Send(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    in_order &= number == i;
  }
  if (rank == 1) announce("arrived");
  compute_until("arrived");
  return in_order;
}

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

// Rank 1 wants the last of 200 MiB of messages first.
bool flood() {
  constexpr int messages = 50 << 10;
  constexpr int length = 1 << 10;
  std::vector<int> numbers(length, 1 - rank);
  if (rank == 0) {
    std::vector<MPI_Request> requests(messages);
    for (int i = 0; i < messages; ++i)
      MPI_Isend(numbers.data(), length, MPI_INT, 1, i + 1 == messages, MPI_COMM_WORLD, &requests[i]);
    return MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE) == MPI_SUCCESS;
  }
  const long before = peak_mebibytes();
  for (int i = 0; i < messages; ++i)
    MPI_Recv(numbers.data(), length, MPI_INT, 0, i == 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  std::printf("grew by %ld MiB\n", peak_mebibytes() - before);
  return all_are(numbers, 1);
}

// A window of one kind on each rank, all locked.
class OpenWindow {
 public:
  OpenWindow(bool is_created, int count) : own_(is_created ? count : 0), numbers(own_.data()) {
    const MPI_Aint bytes = count * MPI_Aint{sizeof(int)};
    if (is_created) MPI_Win_create(numbers, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &handle);
    if (!is_created) MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &numbers, &handle);
    MPI_Win_lock_all(0, handle);
  }
  OpenWindow(const OpenWindow&) = delete;
  ~OpenWindow() {
    MPI_Win_unlock_all(handle);
    MPI_Win_free(&handle);
  }

 private:
  std::vector<int> own_;

 public:
  int* numbers;
  MPI_Win handle = MPI_WIN_NULL;
};

// Rank 1 computes while rank 0 puts, adds and gets, in small and large.
bool busy_target(bool is_created, const char* event) {
  constexpr int count = 1 << 20;
  const OpenWindow window(is_created, count);
  std::vector<int> numbers(count, 2);
  if (rank == 1) {
    compute_until(event);
    MPI_Win_sync(window.handle);
    return all_are({window.numbers, window.numbers + count}, 4);
  }
  for (const int length : {1, count}) {
    MPI_Put(numbers.data(), length, MPI_INT, 1, 0, length, MPI_INT, window.handle);
    MPI_Win_flush(1, window.handle);
    MPI_Accumulate(numbers.data(), length, MPI_INT, 1, 0, length, MPI_INT, MPI_SUM, window.handle);
    MPI_Win_flush(1, window.handle);
  }
  MPI_Get(numbers.data(), count, MPI_INT, 1, 0, count, MPI_INT, window.handle);
  MPI_Win_flush(1, window.handle);
  announce(event);
  return all_are(numbers, 4);
}

// 200 MiB of operations with no flush, of each size that takes its own way.
bool window_flood() {
  constexpr int longest = 4 << 10;
  const OpenWindow window(true, longest);
  const std::vector<int> ones(longest, 1);
  const long before = peak_mebibytes();
  for (const auto& [operations, length] : {std::pair{1'000'000, 2}, {20'000, 1 << 10}, {5000, longest}}) {
    for (int i = 0; rank == 0 && i < operations; ++i)
      MPI_Put(ones.data(), length, MPI_INT, 1, 0, length, MPI_INT, window.handle);
  }
  MPI_Win_flush_all(window.handle);
  MPI_Barrier(MPI_COMM_WORLD);
  std::printf("grew by %ld MiB\n", peak_mebibytes() - before);
  return rank == 0 || all_are({window.numbers, window.numbers + longest}, 1);
}

long times_woken() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

// A thread that looked for requests each millisecond would wake hundreds of times.
bool idle_window() {
  const OpenWindow window(true, 1);
  const long before = times_woken();
  usleep(500'000);
  std::printf("woke %ld times\n", times_woken() - before);
  return true;
}

void send_tag(int tag) { MPI_Send(nullptr, 0, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD); }
void receive_tag(int tag) { MPI_Recv(nullptr, 0, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

// Enough calls in a row that the rank's other threads stop polling.
void trade_messages() {
  for (int i = 0; i < 50; ++i) {
    send_tag(0);
    receive_tag(0);
  }
}

// Threads of rank 0 are parked in probes, and one in a wait for any of many requests. Each time, one kind of
// request completes after the main thread has had the engine and left it.
bool parked() {
  enum Kind : std::uint8_t { plain = 1, persistent, two_parts, barrier, generalized, partitioned, kinds };
  constexpr int probers = 9;
  int number = 0;
  std::vector<int> large(1 << 20);
  std::vector<MPI_Request> requests(100, MPI_REQUEST_NULL);
  if (rank == 1) {
    MPI_Precv_init(&number, 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[partitioned]);
    MPI_Start(&requests[partitioned]);
    for (int kind = plain; kind < kinds; ++kind) {
      trade_messages();
      compute_until(std::to_string(kind).c_str());
      if (kind == two_parts)
        MPI_Recv(large.data(), int(large.size()), MPI_INT, 0, kind, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (kind <= two_parts) send_tag(kind);
      if (kind == barrier) MPI_Ibarrier(MPI_COMM_WORLD, &requests[kind]);
      MPI_Wait(&requests[kind], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[partitioned]);
    compute_until("last");
    for (int tag = kinds; tag < int(requests.size()) + probers; ++tag) send_tag(tag);
    return true;
  }

  MPI_Recv_init(nullptr, 0, MPI_INT, 1, persistent, MPI_COMM_WORLD, &requests[persistent]);
  MPI_Psend_init(&number, 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[partitioned]);
  for (const Kind kind : {persistent, partitioned}) MPI_Start(&requests[kind]);
  MPI_Isendrecv(large.data(), int(large.size()), MPI_INT, 1, two_parts, nullptr, 0, MPI_INT, 1, two_parts,
                MPI_COMM_WORLD, &requests[two_parts]);
  MPI_Ibarrier(MPI_COMM_WORLD, &requests[barrier]);
  MPI_Grequest_start(nullptr, nullptr, nullptr, nullptr, &requests[generalized]);
  const int count = int(requests.size());
  for (int tag = plain; tag < count; ++tag) {
    if (requests[tag] == MPI_REQUEST_NULL)
      MPI_Irecv(nullptr, 0, MPI_INT, 1, tag, MPI_COMM_WORLD, &requests[tag]);
  }
  std::vector<std::jthread> threads;
  threads.reserve(probers);
  for (int tag = count; tag < count + probers; ++tag) {
    threads.emplace_back([tag] {
      MPI_Probe(1, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      receive_tag(tag);
    });
  }

  std::vector<int> ended(count);
  for (int kind = plain; kind < kinds; ++kind) {
    MPI_Request request = requests[kind];
    int how_many = 1;
    std::thread waiter([&] {
      if (kind % 2 == 0) MPI_Waitany(count, requests.data(), ended.data(), MPI_STATUS_IGNORE);
      if (kind % 2 != 0) MPI_Waitsome(count, requests.data(), &how_many, ended.data(), MPI_STATUSES_IGNORE);
    });
    trade_messages();
    announce(std::to_string(kind).c_str());
    if (kind == generalized) MPI_Grequest_complete(request);
    if (kind == partitioned) MPI_Pready(0, request);
    waiter.join();
    if (how_many != 1 || ended[0] != kind) MPI_Abort(MPI_COMM_WORLD, 3);
  }
  announce("last");
  MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
  for (const Kind kind : {persistent, partitioned}) MPI_Request_free(&requests[kind]);
  return true;
}

// Leaves rings and a collective's shared area in use, for the test to kill.
bool linger() {
  std::vector<int> numbers(1 << 18, 1);
  for (int i = 0; i < 20; ++i)
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), 1 << 18, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  std::printf("ready %d\n", getpid());
  std::fflush(stdout);
  compute_until("never");
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, bool (*)()> scenes{
      {"overlap", [] { return overlap() && overlap_between_calls(); }},
      {"helper_cpus", helper_cpus},
      {"parked", parked},
      {"burst", burst},
      {"flood", flood},
      {"busy_target", [] { return busy_target(true, "created") && busy_target(false, "allocated"); }},
      {"window_flood", window_flood},
      {"idle_window", idle_window},
      {"linger", linger}};
  int level = scenes.at(argv[1]) == parked ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!scenes.at(argv[1])()) MPI_Abort(MPI_COMM_WORLD, 3);
  MPI_Finalize();
}
