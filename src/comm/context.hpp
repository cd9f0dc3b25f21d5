#pragma once

#include <cstdint>

#include "engine/envelope.hpp"

namespace plait {

// The kinds of traffic on one communicator, which never match each other.
enum class Traffic : std::uint8_t {
  point_to_point,
  collective,
  partitioned,
  group_creation,
  bridging,
  reports,
  one_sided
};
inline constexpr int traffic_bits = 3;

inline Traffic traffic_of(Context context) { return Traffic(context % (1 << traffic_bits)); }

// Makes contexts that no other rank makes, in its own job or in one with another number.
class ContextSource {
 public:
  // All jobs have these two, which never leave their job.
  static constexpr Context world = Context{1} << traffic_bits;
  static constexpr Context self = Context{2} << traffic_bits;

  // Throws if the job's number or size is past the limit.
  ContextSource(int job_number, int job_rank, int job_size);

  std::uint64_t capacity() const { return capacity_; }
  // Throws once it has made that many.
  Context next();

 private:
  std::uint64_t first_;
  std::uint64_t capacity_;
  std::uint64_t made_ = 0;
};

}  // namespace plait
