#include "insight/call_sites.hpp"

#include <unwind.h>

#include <algorithm>

#include "base/code_place.hpp"
#include "base/text.hpp"
#include "insight/waits.hpp"

namespace plait::insight {
namespace {

// Enough for each function to have counters without a site.
constexpr std::size_t reserved_room = 256 << 10;

// Above a frame's stack pointer. POWER keeps a return address in the caller's frame.
#ifdef __powerpc64__
constexpr int highest_return_address = 2;
#else
constexpr int highest_return_address = -1;
#endif

struct NearestFrames {
  NearestFrames() {
    const auto record = [](_Unwind_Context* frame, void* self) {
      auto& [frames, count] = *static_cast<NearestFrames*>(self);
      frames[count] = {_Unwind_GetIP(frame),
                       reinterpret_cast<CallSites::StackPointer>(_Unwind_GetCFA(frame))};
      return ++count < frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(record, this);
  }

  std::array<std::pair<std::uintptr_t, CallSites::StackPointer>, 24> frames{};
  std::size_t count = 0;
};

}  // namespace

CallSites::CallSites(LiveProfile& memory)
    : memory_(memory), rank_(*new(memory.spare_room().data()) RankCounters) {
  memory.publish_counters(sizeof rank_);
}

CallSites::Function& CallSites::function_named(const char* name) {
  std::size_t slot = slot_of(name);
  while (functions_[slot].name != name && functions_[slot].name != nullptr)
    slot = (slot + 1) % functions_.size();
  if (functions_[slot].name == nullptr) {
    site_of(name, function_count_, 0);
    functions_[slot] = {.name = name, .number = function_count_++};
  }
  return functions_[slot];
}

SiteCounters& CallSites::without_site(const char* name) {
  return site_of(name, function_named(name).number, 0);
}

SiteCounters& CallSites::find(const char* name, StackPointer stack) {
  Function& function = function_named(name);
  for (const std::uint16_t depth : function.depths) {
    if (depth == 0) break;
    const std::uintptr_t caller = return_address_at(stack + depth);
    RecentSite& recent = recent_[slot_of(caller)];
    if (recent.caller == caller && recent.function == name) return *recent.counters;
    if (const auto known = by_caller_.find({name, caller}); known != by_caller_.end() && caller != 0) {
      recent = {name, caller, known->second};
      return *known->second;
    }
  }
  return site_of(name, function.number, unwind_to_program(function, stack));
}

// Returns the program's return address, or 0, and notes its depth.
std::uintptr_t CallSites::unwind_to_program(Function& function, StackPointer stack) {
  const NearestFrames nearest;
  for (const auto& [caller, top] : std::span(nearest.frames).first(nearest.count)) {
    if (top <= stack || is_in_mpi_library(place_at(caller))) continue;
    std::ptrdiff_t depth = top + highest_return_address - stack;
    while (depth > 0 && return_address_at(stack + depth) != caller) --depth;
    auto& depths = function.depths;
    if (depth > 0 && depth <= UINT16_MAX && std::ranges::count(depths, depth) == 0) {
      auto* const last = std::find(depths.begin(), depths.end() - 1, 0);
      *last = std::uint16_t(depth);
      std::rotate(std::upper_bound(depths.begin(), last, *last), last, last + 1);
    }
    return caller;
  }
  return 0;
}

SiteCounters& CallSites::site_of(const char* name, std::uint16_t number, std::uintptr_t caller) {
  if (const auto known = by_caller_.find({name, caller}); known != by_caller_.end()) return *known->second;
  if (caller != 0 && memory_.spare_room().size() < reserved_room)
    return *(by_caller_[{name, caller}] = by_caller_.at({name, 0}));

  const std::string title = public_name(name);
  const std::string words = lower_case(title);
  const std::string text = title + (caller != 0 ? place_at(caller - 1) : "");
  char* const room = memory_.spare_room().data();
  auto* site = new (room)
      SiteCounters{.number = std::uint32_t(sites_.size()),
                   .function_number = number,
                   .name_size = std::uint16_t(title.size()),
                   .place_size = std::uint16_t(text.size() - title.size()),
                   .only_receives = words.find("recv") != words.npos && words.find("sendrecv") == words.npos};
  text.copy(room + sizeof *site, text.size());
  if (sites_.size() == sites_.capacity()) sites_.reserve(2 * sites_.size() + 1);  // so that only one can fail
  by_caller_[{name, caller}] = site;
  sites_.push_back(site);
  memory_.publish_counters(site->size());
  return *site;
}

}  // namespace plait::insight
