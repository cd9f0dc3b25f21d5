#pragma once

#include <array>
#include <map>

#include "base/live_profile.hpp"
#include "insight/call_counters.hpp"

namespace plait::insight {

// Finds the counters for the place from which the program has called, past the frames of Plait's C and
// Fortran libraries.
//
// Unwinding takes microseconds. But those frames have the same sizes in each call of a function, so it is
// done once for each site, and tells how far up the stack the program's return address lies.
class CallSites {
 public:
  // The stack pointer of a frame of the running call, at the same point of each call.
  using StackPointer = const std::uintptr_t*;

  explicit CallSites(LiveProfile& memory);

  std::span<const char> counters() const { return memory_.counters(); }
  RankCounters& of_rank() const { return rank_; }
  std::span<SiteCounters* const> all() const { return sites_; }

  // Null for a call that needs `find`.
  [[gnu::always_inline]] SiteCounters* find_quickly(const char* name, StackPointer stack) const {
    const Function& function = functions_[slot_of(name)];
    if (function.name != name) [[unlikely]]
      return nullptr;
    const std::uintptr_t caller = return_address_at(stack + function.depths[0]);
    const RecentSite& site = recent_[slot_of(caller)];
    return site.caller == caller && site.function == name ? site.counters : nullptr;
  }
  SiteCounters& find(const char* name, StackPointer stack);
  // For a call whose site is not known.
  SiteCounters& without_site(const char* name);
  bool belongs_to(const SiteCounters& site, const char* name) {
    return site.function_number == function_named(name).number;
  }

 private:
  static constexpr int slot_bits = 10;  // MPI has fewer functions than that

  struct Function {
    const char* name = nullptr;
    // In words, rising. Calls from C and from Fortran differ. At too small a depth lies the return address of
    // one of Plait's frames, which is no known site.
    std::array<std::uint16_t, 3> depths{};
    std::uint16_t number = 0;
  };
  struct RecentSite {
    const char* function = nullptr;
    std::uintptr_t caller = 0;
    SiteCounters* counters = nullptr;
  };

  static std::size_t slot_of(std::uintptr_t address) {
    return (address * 0x9e3779b97f4a7c15) >> (64 - slot_bits);
  }
  static std::size_t slot_of(const char* name) { return slot_of(reinterpret_cast<std::uintptr_t>(name)); }
  [[gnu::no_sanitize_address]] static std::uintptr_t return_address_at(StackPointer word) {
#ifdef __aarch64__
    return *word & 0xffff'ffff'ffff;  // without its signature
#else
    return *word;
#endif
  }

  Function& function_named(const char* name);
  static std::uintptr_t unwind_to_program(Function& function, StackPointer stack);
  SiteCounters& site_of(const char* name, std::uint16_t number, std::uintptr_t caller);

  LiveProfile& memory_;
  RankCounters& rank_;
  std::array<Function, 1 << slot_bits> functions_{};
  std::uint16_t function_count_ = 0;
  std::array<RecentSite, 1 << slot_bits> recent_{};
  std::map<std::pair<const char*, std::uintptr_t>, SiteCounters*> by_caller_;
  std::vector<SiteCounters*> sites_;  // by number
};

}  // namespace plait::insight
