#include "io/two_phase.hpp"

#include "io/aggregator.hpp"
#include "io/agreement.hpp"
#include "io/client.hpp"
#include "io/independent.hpp"

namespace plait::io {
namespace {

// Of several, the highest counts.
enum class Vote : std::uint8_t { none, if_interleaved, in_favour, veto };

// What each rank tells all others first.
struct Intent {
  Bounds range;
  Vote vote = Vote::none;
  bool has_more = false;
};

Vote vote_of(const File& file, const Hints& hints, const Portion& portion) {
  const bool writes = portion.direction == Direction::write;
  const Wish wish = writes ? hints.exchange_writes : hints.exchange_reads;
  const Region& region = portion.in_file;
  if (wish == Wish::disable || !file.is_one_file || !region.ascends()) return Vote::veto;
  if (wish == Wish::enable) return Vote::in_favour;
  const FileSystem& system = file.stored.system();
  const bool has_short_runs =
      region.runs() > 1 && region.bytes / region.runs() < (writes ? system.short_write : system.short_read);
  return has_short_runs ? Vote::if_interleaved : Vote::none;
}

bool interleave(std::vector<Bounds> ranges) {
  std::erase_if(ranges, [](Bounds range) { return range.length() == 0; });
  std::ranges::sort(ranges, {}, &Bounds::lower);
  return std::ranges::adjacent_find(ranges, [](Bounds a, Bounds b) { return b.lower < a.upper; }) !=
         ranges.end();
}

// A client knows its own count then, and no aggregator is asked for what is not there.
void cut_at_end_of_file(const StoredFile& stored, Portion& portion) {
  Region& region = portion.in_file;
  if (region.bytes == 0) return;
  const Region wanted = std::exchange(region, {});
  region = slice(wanted, {0, bytes_below(wanted, stored.size())});
}

std::optional<int> own_aggregator(File& file, const Domains& domains) {
  for (int aggregator = 0; aggregator < domains.aggregators; ++aggregator) {
    if (rank_of_aggregator(file, aggregator) == file.comm->rank()) return aggregator;
  }
  return std::nullopt;
}

coll::Task run_side_by_side(coll::Call& call, Client& client, Aggregator& aggregator) {
  const coll::Task asking = client.run();
  const coll::Task serving = aggregator.run();
  // Unlike a transfer on the way back, this notices when another rank gives up.
  co_await coll::Until(
      call, [&] { return asking.done() && serving.done(); }, []() -> const Fault* { return nullptr; });
  co_await asking;
  co_await serving;
  check_transfers(call);
}

coll::Task move_by_exchange(coll::Call& call, File& file, const Hints& hints, Portion& portion,
                            std::span<const Bounds> ranges) {
  const auto cut = [&] { cut_at_end_of_file(file.stored, portion); };
  if (portion.direction == Direction::read) co_await aside(call, file.services.worker, cut, portion.fault);
  // Hints may differ between ranks, and so may the file system's advice.
  Domains domains = Domains::of(file, hints);
  co_await broadcast(call, buffer_with(domains));

  call.bridge = {call.comm.context(Traffic::bridging), call.tag, call.job().rank()};
  const Exchange exchange{call, file, portion, domains, ranges, own_aggregator(file, domains)};
  Client client(exchange);
  Aggregator aggregator(exchange);
  co_await run_side_by_side(call, client, aggregator);
  portion.is_others_fault = !portion.fault;
  co_await share_fault(call, portion.fault);
  if (!portion.fault) portion.moved = portion.in_file.bytes;
}

}  // namespace

coll::Task move_together(coll::Call& call, File& file, const Hints& hints, Portion& portion, bool& has_more) {
  const Intent own{portion.in_file.bounds(), vote_of(file, hints, portion), has_more};
  std::vector<Intent> intents;
  co_await gather_all(call, own, intents);
  has_more = std::ranges::any_of(intents, &Intent::has_more);
  std::vector<Bounds> ranges(intents.size());
  std::ranges::transform(intents, ranges.begin(), &Intent::range);

  const Vote vote = std::ranges::max(intents, {}, &Intent::vote).vote;
  const auto alone = [&] { move_alone(file.stored, hints, portion); };
  if (vote == Vote::in_favour || (vote == Vote::if_interleaved && interleave(ranges))) {
    co_await move_by_exchange(call, file, hints, portion, ranges);
  } else if (portion.in_file.bytes > 0) {
    portion.has_company = std::ranges::count_if(ranges, &Bounds::length) > 1;
    co_await aside(call, file.services.worker, alone, portion.fault);
  }
}

}  // namespace plait::io
