#include "transports/tcp/path_table.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

namespace plait::tcp {
namespace {

constexpr std::size_t longest_search = 64;

static_assert(std::atomic<std::uint64_t>::is_always_lock_free && sizeof(HostRecord) <= sizeof(PathRecord));

std::size_t table_size_for(int ranks) {
  return sizeof(PathRecord) * std::clamp<std::size_t>(8 * std::size_t(ranks), 256, 1 << 16);
}

std::uint64_t key_of_path(const IpAddress& from, const IpAddress& to) {
  const std::array ends{from, to};
  const std::string_view bytes(reinterpret_cast<const char*>(&ends), sizeof ends);
  return std::hash<std::string_view>()(bytes) | std::uint64_t{1} << 63;
}

}  // namespace

Instant SharedInstant::advance_to(Instant time) {
  const Duration::rep wanted = time.time_since_epoch().count();
  Duration::rep before = ticks_;
  while (before < wanted && !ticks_.compare_exchange_weak(before, wanted)) continue;
  return Instant(Duration(before));
}

bool SharedInstant::take_turn(Instant now, Duration spacing) {
  Duration::rep before = ticks_;
  return Instant(Duration(before)) + spacing <= now &&
         ticks_.compare_exchange_strong(before, now.time_since_epoch().count());
}

Instant SharedInstant::book(Instant now, Duration length) {
  advance_to(now);
  return Instant(Duration(ticks_.fetch_add(length.count())));
}

void PathRecord::miss(Instant sent, int fatal_misses) {
  if (sent <= heard.get()) return;
  if (!is_in_doubt()) {
    misses = 0;
    first_miss.advance_to(sent);
  }
  const Instant doubted_since = first_miss.get();
  if (++misses >= fatal_misses) condemned.advance_to(doubted_since);
}

PathTable::PathTable(int ranks) : memory_(table_size_for(ranks)) {}

HostRecord& PathTable::host() const { return *reinterpret_cast<HostRecord*>(memory_.bytes().data()); }

std::span<PathRecord> PathTable::records() const {
  const std::span<std::byte> bytes = memory_.bytes();
  return std::span(reinterpret_cast<PathRecord*>(bytes.data()), bytes.size() / sizeof(PathRecord)).subspan(1);
}

PathRecord* PathTable::record_of(const IpAddress& from, const IpAddress& to) const {
  const std::uint64_t key = key_of_path(from, to);
  for (std::size_t step = 0; step < longest_search; ++step) {
    PathRecord& record = records()[(key + step) % records().size()];
    std::uint64_t found = 0;
    if (record.key.compare_exchange_strong(found, key) || found == key) return &record;
  }
  return nullptr;
}

}  // namespace plait::tcp
