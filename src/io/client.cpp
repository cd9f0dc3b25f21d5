#include "io/client.hpp"

#include "datatype/layout_description.hpp"
#include "io/agreement.hpp"

namespace plait::io {
namespace {

using coll::Transfer;

constexpr Count most_pieces_in_flight = 256;

}  // namespace

Notice Client::Upcoming::notice() const {
  return {piece.window, std::ssize(description) + Count(sizeof(Notice) / sizeof(Count))};
}

Client::Upcoming Client::prepare(int aggregator, Count address) const {
  Upcoming made{exchange_.next_piece(aggregator, address)};
  if (made.piece.window != Notice::none) made.description = describe_layout(*Layout::of(made.piece.in_file));
  return made;
}

coll::Task Client::run() {
  const auto& [call, file, portion, domains, ranges, own_aggregator] = exchange_;
  upcoming_.resize(domains.aggregators);
  first_notices_.resize(domains.aggregators);
  coll::Batch notices;
  for (int aggregator = 0; aggregator < domains.aggregators; ++aggregator) {
    if (aggregator == own_aggregator || !domains.first_in(ranges[call.comm.rank()], aggregator)) continue;
    upcoming_[aggregator] = prepare(aggregator, 0);
    first_notices_[aggregator] = upcoming_[aggregator].notice();
    const int peer = exchange_.job_rank(rank_of_aggregator(file, aggregator));
    notices.add(Transfer::send(call, peer, buffer_with(first_notices_[aggregator])));
  }

  descriptions_in_flight_.resize(std::min(3 * domains.aggregators, most_pieces_in_flight));
  std::vector<std::array<Transfer, 2>> in_flight(descriptions_in_flight_.size());
  for (Count packed = 0, sent = 0; packed < portion.in_file.bytes;) {
    const Bounds window = domains.window_at(address_of(portion.in_file, packed));
    const int aggregator = domains.owner_of(window.lower);
    if (aggregator == own_aggregator) {
      packed = bytes_below(portion.in_file, window.upper);
      continue;
    }
    const std::size_t slot = sent++ % in_flight.size();
    for (Transfer& earlier : in_flight[slot]) co_await earlier;
    check_transfers(call);

    Upcoming current = std::exchange(upcoming_[aggregator], prepare(aggregator, window.upper));
    const Notice next = upcoming_[aggregator].notice();
    std::vector<Count>& words = descriptions_in_flight_[slot] = std::move(current.description);
    words.insert(words.end(), {next.window, next.words});
    const int rank = rank_of_aggregator(file, aggregator);
    const Placed data = portion.memory_part(current.piece.packed);
    in_flight[slot][0] = Transfer::send(call, exchange_.job_rank(rank),
                                        Buffer::dense(words.data(), words.size() * sizeof(Count)));
    in_flight[slot][1] = portion.direction == Direction::write
                             ? Transfer::send(call, exchange_.job_rank(rank), data.buffer())
                             : Transfer::receive_over(call, exchange_.way_back(rank), data.buffer());
    packed = current.piece.packed.upper;
  }
  for (auto& transfers : in_flight) {
    for (Transfer& transfer : transfers) co_await transfer;
  }
  co_await notices;
}

}  // namespace plait::io
