#pragma once

#include <span>
#include <string_view>

#include "engine/link/device_load.hpp"
#include "engine/link/path.hpp"

namespace plait {

// What the ranks of one host know together about its network. It lies in memory that they share, takes no
// lock, and never drops a record. What finds no room there, a rank keeps to itself. That costs more probes
// and warnings, and balances worse, but every message still arrives.
class HostTable {
 public:
  // `memory` starts as zeros, and may be empty.
  explicit HostTable(std::span<std::byte> memory);
  HostTable(const HostTable&) = delete;

  Path& path(std::string_view host_key, std::string_view transport, std::string_view rail, HostPaths& own);
  DeviceLoad& load_of(std::string_view transport, std::string_view device);
  Lease& warning(std::string_view topic);

  // Differs whenever some path has failed, recovered or got its rate. It is cheap enough for every frame.
  std::uint32_t version() const { return header_->version.load(std::memory_order_acquire); }
  void note_change() { ++header_->version; }

  // Of DeviceLoad. Rounds pass with traffic, not with time alone, so a pause forgets nothing.
  std::uint32_t round() const { return header_->round; }
  void end_round_if_old(Instant now);

 private:
  struct Header {
    std::atomic<std::uint32_t> version;
    std::atomic<std::uint32_t> round;
    Lease round_time;
  };
  template <class Record>
  struct alignas(64) Slot {
    std::atomic<std::uint64_t> key;  // 0 while it is free
    Record record;
  };

  template <class Record>
  static Record& find(std::uint64_t key, std::span<Slot<Record>> slots, std::map<std::uint64_t, Record>& own);

  Header* header_ = &own_header_;
  std::span<Slot<DeviceLoad>> loads_;
  std::span<Slot<Lease>> warnings_;
  std::span<Slot<Path>> paths_;

  std::map<std::uint64_t, DeviceLoad> own_loads_;
  std::map<std::uint64_t, Lease> own_warnings_;
  Header own_header_;
};

}  // namespace plait
