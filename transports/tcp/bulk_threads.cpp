#include "transports/tcp/bulk_threads.hpp"

#include <sys/eventfd.h>

#include <algorithm>

#include "base/deferred_errors.hpp"
#include "base/error.hpp"
#include "base/fault.hpp"
#include "base/text.hpp"

namespace plait::tcp {
namespace {

constexpr std::size_t least_chunk_for_thread = 64 * 1024;
constexpr std::size_t least_transfer_for_thread = std::size_t{1} << 20;

bool is_worth_two_wake_ups(const ChunkHeader& header) {
  return header.size >= least_chunk_for_thread && header.offset + header.size >= least_transfer_for_thread;
}

FileDescriptor make_signal() {
  return FileDescriptor(checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "create an eventfd"));
}

void clear_signal(int signal) {
  eventfd_t count = 0;
  eventfd_read(signal, &count);
}

}  // namespace

BulkThread::BulkThread(TransportHost& host, int ended_signal)
    : ended_signal_(ended_signal),
      wake_signal_(make_signal()),
      thread_(host.start_thread([this] { run(); })) {}

BulkThread::~BulkThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  eventfd_write(wake_signal_.get(), 1);
  thread_.join();
}

void BulkThread::give(std::shared_ptr<WorkItem> item) {
  {
    const std::lock_guard lock(mutex_);
    given_.push_back(std::move(item));
  }
  eventfd_write(wake_signal_.get(), 1);
}

void BulkThread::withdraw(WorkItem& item) {
  {
    const std::lock_guard lock(item.mutex);
    item.withdrawn = true;
  }
  eventfd_write(wake_signal_.get(), 1);  // a socket does not close while a thread sleeps on it
}

WorkItems BulkThread::take_ended() {
  const std::lock_guard lock(mutex_);
  return std::exchange(ended_, {});
}

void BulkThread::run() {
  WorkItems items;
  std::vector<pollfd> waits;
  while (take_given(items)) {
    waits.clear();
    unless_out_of_memory([&] { waits.reserve(items.size() + 1); });
    if (waits.capacity() <= items.size()) {
      std::this_thread::sleep_for(DeferredErrors::pause);
      continue;
    }
    if (work_on(items, waits)) continue;
    waits.push_back({.fd = wake_signal_.get(), .events = POLLIN});
    ::poll(waits.data(), waits.size(), -1);
    if (waits.back().revents != 0) clear_signal(wake_signal_.get());
  }
}

bool BulkThread::take_given(WorkItems& items) {
  const std::lock_guard lock(mutex_);
  items.splice(items.end(), given_);
  return !stopping_;
}

// Gives each socket's first work item a turn. Returns whether anything happened.
bool BulkThread::work_on(WorkItems& items, std::vector<pollfd>& unfinished) {
  bool happened = false;
  for (auto next = items.begin(); next != items.end();) {
    const auto place = next++;
    WorkItem* item = place->get();
    if (std::ranges::find(unfinished, item->socket, &pollfd::fd) != unfinished.end()) continue;
    const Progress progress = advance(*item);
    happened |= progress != Progress::none;
    if (progress == Progress::ended) {
      const std::lock_guard lock(mutex_);
      ended_.splice(ended_.end(), items, place);
      eventfd_write(ended_signal_, 1);
    } else {
      unfinished.push_back(
          {.fd = item->socket, .events = item->copy.is_outgoing() ? short{POLLOUT} : short{POLLIN}});
    }
  }
  return happened;
}

BulkThread::Progress BulkThread::advance(WorkItem& item) {
  const std::lock_guard lock(item.mutex);
  if (item.withdrawn) return Progress::ended;
  const std::size_t bytes = item.copy.advance(item.socket);
  (item.copy.is_outgoing() ? sent_ : received_) += bytes;
  if (item.copy.is_complete() || item.copy.error() != 0) return Progress::ended;
  return bytes > 0 ? Progress::some : Progress::none;
}

BulkThreads::BulkThreads(TransportHost& host, Poller& poller)
    : host_(host), ended_signal_(poller, [this] { collect(); }) {
  if (!parse_number<int>(host.setting("PLAIT_PROGRESS_THREADS"))) tuner_.emplace();
}

bool BulkThreads::should_take(const ChunkHeader& header) const {
  return is_worth_two_wake_ups(header) && are_in_use();
}

void BulkThreads::note_complete(const ChunkCopy& chunk, bool by_thread) {
  if (tuner_ && is_worth_two_wake_ups(chunk.header()))
    tuner_->chunk_ended(by_thread, chunk.header().size, chunk.began(), Clock::now());
}

BulkThread* BulkThreads::assign(bool outgoing) {
  threads_.resize(host_.bulk_threads());
  const int count = static_cast<int>(threads_.size());
  const int for_sending = count / 2;  // receiving is the heavier work, so it gets the odd one
  const int index =
      outgoing ? senders_++ % std::max(for_sending, 1) : for_sending + receivers_++ % (count - for_sending);
  std::unique_ptr<BulkThread>& thread = threads_[index];
  if (!thread && may_start_) thread = start();
  return thread.get();
}

std::unique_ptr<BulkThread> BulkThreads::start() {
  try {
    if (ended_signal_.get() < 0) ended_signal_.open(make_signal(), EPOLLIN);
    return std::make_unique<BulkThread>(host_, ended_signal_.get());
  } catch (const std::runtime_error& error) {
    may_start_ = false;
    host_.warn(fmt::format(
        "large TCP messages may be slower, since a thread for them cannot start ({}); check `ulimit -a`",
        error.what()));
    return nullptr;
  }
}

std::vector<std::string> BulkThreads::report() const {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < threads_.size(); ++i) {
    if (!threads_[i]) continue;
    lines.push_back(fmt::format("tcp bulk thread {} sent {} bytes and received {} bytes", i,
                                threads_[i]->bytes_sent(), threads_[i]->bytes_received()));
  }
  return lines;
}

void BulkThreads::collect() {
  clear_signal(ended_signal_.get());
  for (const std::unique_ptr<BulkThread>& thread : threads_) {
    if (!thread) continue;
    for (const std::shared_ptr<WorkItem>& item : thread->take_ended()) {
      if (!item->withdrawn) item->on_end();
    }
  }
}

}  // namespace plait::tcp
