#include "engine/link/host_table.hpp"

#include <algorithm>
#include <initializer_list>

namespace plait {
namespace {

constexpr std::size_t most_slots_searched = 32;
constexpr std::size_t device_slots = 32;
constexpr std::size_t warning_slots = 32;
constexpr Duration shortest_round = std::chrono::milliseconds(250);

// Never 0. Names are not kept: two that collided would only share what is learnt of them.
std::uint64_t key_of(std::initializer_list<std::string_view> names) {
  std::uint64_t key = 0;
  for (const std::string_view name : names) key = key * 31 + std::hash<std::string_view>()(name);
  return std::max<std::uint64_t>(key, 1);
}

template <class Item>
void carve(std::span<Item>& items, std::span<std::byte>& memory, std::size_t most) {
  items = {reinterpret_cast<Item*>(memory.data()), std::min(most, memory.size() / sizeof(Item))};
  memory = memory.subspan(items.size_bytes());
}

}  // namespace

HostTable::HostTable(std::span<std::byte> memory) {
  std::span<Slot<Header>> header;
  carve(header, memory, 1);
  if (!header.empty()) header_ = &header.front().record;
  carve(loads_, memory, device_slots);
  carve(warnings_, memory, warning_slots);
  carve(paths_, memory, SIZE_MAX);
}

template <class Record>
Record& HostTable::find(std::uint64_t key, std::span<Slot<Record>> slots,
                        std::map<std::uint64_t, Record>& own) {
  for (std::size_t step = 0; step < std::min(slots.size(), most_slots_searched); ++step) {
    Slot<Record>& slot = slots[(key % slots.size() + step) % slots.size()];
    std::uint64_t found = slot.key;
    if (found == 0 && slot.key.compare_exchange_strong(found, key)) found = key;
    if (found == key) return slot.record;
  }
  return own[key];
}

Path& HostTable::path(std::string_view host_key, std::string_view transport, std::string_view rail,
                      HostPaths& own) {
  return find(key_of({host_key, transport, rail}), paths_, own);
}

DeviceLoad& HostTable::load_of(std::string_view transport, std::string_view device) {
  return find(key_of({transport, device}), loads_, own_loads_);
}

Lease& HostTable::warning(std::string_view topic) { return find(key_of({topic}), warnings_, own_warnings_); }

void HostTable::end_round_if_old(Instant now) {
  if (header_->round_time.take(now, shortest_round)) ++header_->round;
}

}  // namespace plait
