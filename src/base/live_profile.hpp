#pragma once

#include <span>
#include <string>
#include <tuple>

#include "base/clock.hpp"
#include "base/file_descriptor.hpp"

namespace plait {

struct ProfileCopy {
  Instant taken;
  std::string counters;
  std::string summary;
};

inline auto members(ProfileCopy& m) { return std::tie(m.taken, m.counters, m.summary); }

// The memory in which a rank keeps its profile. Its daemon can read that at any time, also after the rank's
// death, so a profile that is cut short needs no signal handler.
class LiveProfile {
 public:
  static constexpr std::size_t room_for_counters = 2 << 20;

  LiveProfile();
  LiveProfile(const LiveProfile&) = delete;
  ~LiveProfile();

  // Negative if the memory could not be made shareable.
  int descriptor() const { return file_.get(); }

  // Counters are changed in place, and only ever added to. Fill the next ones in, and then publish them.
  std::span<char> counters() const;
  std::span<char> spare_room() const;
  void publish_counters(std::size_t bytes);
  // Replaces the last one, unless it is too large.
  void publish_summary(std::string_view summary);

  // For the daemon. Throws if the file makes no sense.
  static ProfileCopy copy_from(int descriptor);

 private:
  struct Memory;

  FileDescriptor file_;
  Memory* memory_;
};

}  // namespace plait
