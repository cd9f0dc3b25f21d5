#include "io/aggregator.hpp"

#include "datatype/layout_description.hpp"
#include "io/agreement.hpp"
#include "io/independent.hpp"

namespace plait::io {

coll::Task Aggregator::run() {
  if (!exchange_.own_aggregator) co_return;
  own_next_ = exchange_.next_piece(*exchange_.own_aggregator, 0);
  co_await hear_first_notices();
  coll::Task windows = exchange_.portion.direction == Direction::write ? write_windows() : read_windows();
  co_await windows;
}

coll::Task Aggregator::hear_first_notices() {
  coll::Call& call = exchange_.call;
  for (int rank = 0; rank < call.comm.size(); ++rank) {
    if (rank != call.comm.rank() &&
        exchange_.domains.first_in(exchange_.ranges[rank], *exchange_.own_aggregator))
      first_notices_.emplace_back(rank, Notice{});
  }
  coll::Batch arrivals;
  for (const auto& [rank, notice] : first_notices_)
    arrivals.add(coll::Transfer::receive(call, exchange_.job_rank(rank), buffer_with(notice)));
  co_await arrivals;
  check_transfers(call);
  for (const auto& [rank, notice] : first_notices_) {
    if (notice.window != Notice::none) notices_.emplace(notice.window, std::pair(rank, notice.words));
  }
}

void Aggregator::take_description(Share& share, Bounds window) {
  const std::span words(share.description);
  share.in_file = layout_from(words.first(words.size() - 2))->region(1);
  const Bounds bounds = share.in_file.bounds();
  if (!share.in_file.ascends() || bounds.lower < window.lower || bounds.upper > window.upper)
    fail(ErrorClass::intern, "rank {} of the file has described data outside its window", share.rank);
  const Notice next{words[words.size() - 2], words.back()};
  if (next.window != Notice::none) notices_.emplace(next.window, std::pair(share.rank, next.words));
  share.description = {};
}

coll::Task Aggregator::learn_next(Window& window) {
  coll::Call& call = exchange_.call;
  const bool is_own_first =
      own_next_.window != Notice::none && (notices_.empty() || own_next_.window <= notices_.begin()->first);
  const Bounds bounds =
      exchange_.domains.window_at(is_own_first ? own_next_.window : notices_.begin()->first);
  window.own = {};
  if (is_own_first)
    window.own = std::exchange(own_next_, exchange_.next_piece(*exchange_.own_aggregator, bounds.upper));

  window.shares.clear();
  for (; !notices_.empty() && notices_.begin()->first == bounds.lower; notices_.erase(notices_.begin())) {
    const auto [rank, words] = notices_.begin()->second;
    window.shares.push_back({rank, std::vector<Count>(words)});
  }
  coll::Batch arrivals;
  for (const auto& [rank, words, region] : window.shares) {
    arrivals.add(coll::Transfer::receive(call, exchange_.job_rank(rank),
                                         Buffer::dense(words.data(), words.size() * sizeof(Count))));
  }
  co_await arrivals;
  check_transfers(call);

  window.used = is_own_first ? window.own.in_file.bounds() : Bounds{bounds.upper, bounds.lower};
  for (Share& share : window.shares) {
    take_description(share, bounds);
    const Bounds wanted = share.in_file.bounds();
    window.used = {std::min(window.used.lower, wanted.lower), std::max(window.used.upper, wanted.upper)};
  }
  window.memory = {};
  window.memory = coll::Scratch(call, window.used.length());
}

// After a fault the exchange goes on, so that no client waits, and all hear of it at the end.
coll::Task Aggregator::read_windows() {
  coll::Call& call = exchange_.call;
  Fault& fault = exchange_.portion.fault;
  std::array<coll::Batch, 2> sends;
  for (std::size_t turn = 0; has_windows_left(); turn ^= 1) {
    Window& window = windows_[turn];
    co_await sends[turn];
    co_await learn_next(window);
    const auto step = [&] { read(window); };
    if (!fault) co_await aside(call, exchange_.file.services.worker, step, fault);
    if (fault) std::fill_n(window.memory.data(), window.used.length(), std::byte{0});
    for (const Share& share : window.shares)
      sends[turn].add(coll::Transfer::send_over(call, exchange_.way_back(share.rank),
                                                window.place(share.in_file).buffer()));
    copy(window.place(window.own.in_file).buffer(), exchange_.portion.memory_part(window.own.packed).buffer(),
         window.own.in_file.bytes);
  }
  for (coll::Batch& batch : sends) co_await batch;
}

coll::Task Aggregator::write_windows() {
  coll::Call& call = exchange_.call;
  Fault& fault = exchange_.portion.fault;
  std::array<coll::Batch, 2> arrivals;
  bool has_earlier = false;
  for (std::size_t turn = 0; has_earlier || has_windows_left(); turn ^= 1) {
    const bool has_next = has_windows_left();
    if (Window& next = windows_[turn]; has_next) {
      co_await learn_next(next);
      for (const Share& share : next.shares)
        arrivals[turn].add(coll::Transfer::receive(call, exchange_.job_rank(share.rank),
                                                   next.place(share.in_file).buffer()));
    }
    if (!std::exchange(has_earlier, has_next)) continue;
    const Window& window = windows_[turn ^ 1];
    co_await arrivals[turn ^ 1];
    check_transfers(call);
    const auto step = [&] { write(window); };
    if (!fault) co_await aside(call, exchange_.file.services.worker, step, fault);
  }
}

void Aggregator::read(const Window& window) const {
  const StoredFile& stored = exchange_.file.stored;
  Count got = 0;
  stored.read(window.used.lower, {window.memory.data(), std::size_t(window.used.length())}, got);
  if (got < window.used.length()) {
    fail(ErrorClass::io,
         "'{}' became shorter while it was read on {}; let no other program change it meanwhile",
         stored.path(), exchange_.file.services.host());
  }
}

void Aggregator::write(const Window& window) {
  copy(exchange_.portion.memory_part(window.own.packed).buffer(), window.place(window.own.in_file).buffer(),
       window.own.in_file.bytes);
  coverage_.reset(window.used);
  coverage_.add(window.own.in_file);
  for (const Share& share : window.shares) coverage_.add(share.in_file);
  for (Region runs = coverage_.runs_from(window.used.lower); runs.bytes > 0;
       runs = coverage_.runs_from(runs.bounds().upper)) {
    const Placed data = window.place(runs);
    Portion portion(Direction::write, runs, data.buffer());
    move_alone(exchange_.file.stored, {}, portion);
  }
}

}  // namespace plait::io
