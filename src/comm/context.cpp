#include "comm/context.hpp"

#include "comm/hash.hpp"

namespace plait {
namespace {

// From the top, the bits of a context are one of:
//
//   0, the maker's rank (21), how many it had made before (31), Traffic
//   1, a digest of the maker's name plus that count (52), Traffic
//
// Jobs that were started apart cannot agree on numbers, but their names are random. Two digests are as
// unlikely to meet as two random numbers of 52 bits.
constexpr int most_rank_bits = 22;
constexpr int rank_bits = 21;
constexpr int id_bits = context_bits - traffic_bits;
constexpr std::uint64_t digest_mark = std::uint64_t{1} << (id_bits - 1);
constexpr std::uint64_t first_serial = 3;  // past the predefined contexts

}  // namespace

ContextSource::ContextSource(int job_rank, int job_size) : job_rank_(job_rank) {
  if (job_size > 1 << most_rank_bits)
    fail("a job has at most {} ranks, not {}", 1 << most_rank_bits, job_size);
}

Context ContextSource::next() {
  if (job_rank_ >> rank_bits != 0) return next_across_jobs({.rank = std::int64_t(job_rank_)});
  if (made_ >= capacity) {
    fail(
        "this rank has led the making of {} communicators, which is the limit; reuse them, or let another "
        "rank be rank 0 of their parent",
        made_);
  }
  return ((job_rank_ << (id_bits - 1 - rank_bits)) + first_serial + made_++) << traffic_bits;
}

Context ContextSource::next_across_jobs(const ProcessName& maker) {
  const std::uint64_t digest =
      hash_with(hash_with(hash_with(0, maker.job.launcher), maker.job.number), maker.rank);
  return (digest_mark | (digest + made_++) % digest_mark) << traffic_bits;
}

}  // namespace plait
