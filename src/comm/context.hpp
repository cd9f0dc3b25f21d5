#pragma once

#include <cstdint>

#include "base/process_name.hpp"
#include "engine/envelope.hpp"

namespace plait {

// The kinds of traffic on one communicator, which never match each other.
enum class Traffic : std::uint8_t {
  point_to_point,
  collective,
  partitioned,
  group_creation,
  bridging,
  one_sided,
  // These only borrow the contexts of MPI_COMM_WORLD, and go on when it is revoked.
  reports,
  from_groups  // the constructors that have no parent
};
inline constexpr Traffic last_revocable_traffic = Traffic::one_sided;
inline constexpr int traffic_bits = 3;

inline Traffic traffic_of(Context context) { return Traffic(context % (1 << traffic_bits)); }

// Makes contexts that no other rank makes.
class ContextSource {
 public:
  // All jobs have these two.
  static constexpr Context world = Context{1} << traffic_bits;
  static constexpr Context self = Context{2} << traffic_bits;

  // Throws if the job's size is past the limit.
  ContextSource(int job_rank, int job_size);

  static constexpr std::uint64_t capacity = (std::uint64_t{1} << 31) - 3;
  // For a communicator within this job. Throws once it has made that many.
  Context next();
  // For one that may have ranks of other jobs.
  Context next_across_jobs(const ProcessName& maker);

 private:
  std::uint64_t job_rank_;
  std::uint64_t made_ = 0;
};

}  // namespace plait
