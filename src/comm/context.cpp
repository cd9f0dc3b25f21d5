#include "comm/context.hpp"

#include <bit>

namespace plait {
namespace {

// A context names its maker and how many that rank had made before. From the top, its bits are one of:
//
//   0, rank (21), count (31), Traffic                            in job 0
//   1, job (14), width (5), rank (width), count (33 - width), Traffic
//
// The second gives the ranks as many bits as the job's size needs. Job 0 uses it past the ranks of the first.
constexpr int most_rank_bits = 22;
constexpr int first_jobs_rank_bits = 21;
constexpr int job_bits = 14;
constexpr int width_bits = 5;
constexpr int id_bits = context_bits - traffic_bits;
constexpr std::uint64_t first_serial = 3;  // past the predefined contexts

}  // namespace

ContextSource::ContextSource(int job_number, int job_rank, int job_size) {
  if (job_size > 1 << most_rank_bits)
    fail("a job has at most {} ranks, not {}", 1 << most_rank_bits, job_size);
  if (job_number >= 1 << job_bits)
    fail("at most {} jobs can be joined, and this one has the number {}", 1 << job_bits, job_number);
  std::uint64_t maker = job_rank;
  int serial_bits = id_bits - 1 - first_jobs_rank_bits;
  if (job_number != 0 || job_rank >= 1 << first_jobs_rank_bits) {
    const int width = static_cast<int>(std::bit_width(static_cast<unsigned>(job_size - 1)));
    maker |= ((std::uint64_t{1} << job_bits | job_number) << width_bits | width) << width;
    serial_bits = id_bits - 1 - job_bits - width_bits - width;
  }
  first_ = (maker << serial_bits) + first_serial;
  capacity_ = (std::uint64_t{1} << serial_bits) - first_serial;
}

Context ContextSource::next() {
  if (made_ == capacity_) {
    fail(
        "this rank has led the making of {} communicators, which is the limit; reuse them, or let another "
        "rank be rank 0 of their parent",
        made_);
  }
  return (first_ + made_++) << traffic_bits;
}

}  // namespace plait
