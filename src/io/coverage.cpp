#include "io/coverage.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace plait::io {
namespace {

using Word = std::uint64_t;
constexpr Count word_bits = 64;
constexpr Word all_bits = ~Word{0};
// Runs that are this close are marked a word at a time.
constexpr Count longest_pattern = 512;
constexpr Count most_runs_listed = 16 << 10;

void set_bits(Word* words, Count first, Count end) {
  Word* word = words + first / word_bits;
  Word* last = words + (end - 1) / word_bits;
  const Word head = all_bits << first % word_bits;
  const Word tail = all_bits >> (word_bits - 1 - (end - 1) % word_bits);
  if (word == last) {
    *word |= head & tail;
    return;
  }
  *word |= head;
  std::fill(word + 1, last, all_bits);
  *last |= tail;
}

// Sets those bits of the runs that lie in `bits`. Word 0 holds the bits from `base` on.
void set_runs(Word* words, Count base, const StridedRuns& runs, Bounds bits) {
  const Count skipped = runs.count > 1 ? (bits.lower - runs.address) / runs.stride : 0;
  for (Count i = skipped, start = runs.address + i * runs.stride; i < runs.count && start < bits.upper;
       ++i, start += runs.stride) {
    const Count first = std::max(start, bits.lower);
    const Count end = std::min(start + runs.length, bits.upper);
    if (first < end) set_bits(words, first - base, end - base);
  }
}

}  // namespace

void Coverage::reset(Bounds window) {
  window_ = window;
  words_.assign((window.length() + word_bits - 1) / word_bits, 0);
}

void Coverage::add(const Region& region) {
  for_each_stride(region, [this](StridedRuns runs) {
    runs.address -= window_.lower;
    add(runs);
    return true;
  });
}

// The words between the first and the last repeat, after as many as the stride has bytes, or fewer.
void Coverage::add(const StridedRuns& runs) {
  const Bounds bits{runs.address, runs.address + (runs.count - 1) * runs.stride + runs.length};
  const Bounds inner{bits.lower / word_bits + 1, bits.upper / word_bits};
  if (runs.count == 1 || runs.stride > longest_pattern || inner.length() < 2 * longest_pattern)
    return set_runs(words_.data(), 0, runs, bits);

  const Count period = runs.stride / std::gcd(runs.stride, word_bits);
  const Count length = (word_bits + period - 1) / period * period;
  std::array<Word, longest_pattern> pattern{};
  const Count first_bit = inner.lower * word_bits;
  set_runs(pattern.data(), first_bit, runs, {first_bit, first_bit + length * word_bits});
  for (Count at = inner.lower; at < inner.upper; at += length) {
    Word* words = &words_[at];
    for (Count i = 0, count = std::min(length, inner.upper - at); i < count; ++i) words[i] |= pattern[i];
  }
  set_runs(words_.data(), 0, runs, {bits.lower, first_bit});
  set_runs(words_.data(), 0, runs, {inner.upper * word_bits, bits.upper});
}

Count Coverage::next_bit(Count from, bool is_set) const {
  if (from >= window_.length()) return window_.length();
  const Word flip = is_set ? 0 : all_bits;
  auto word = words_.begin() + from / word_bits;
  Word bits = (*word ^ flip) & all_bits << from % word_bits;
  if (bits == 0) {
    word = std::find_if(word + 1, words_.end(), [flip](Word each) { return each != flip; });
    if (word == words_.end()) return window_.length();
    bits = *word ^ flip;
  }
  return std::min((word - words_.begin()) * word_bits + std::countr_zero(bits), window_.length());
}

Region Coverage::runs_from(Count address) const {
  RegionList runs;
  Count first = next_bit(address - window_.lower, true);
  for (Count listed = 0; first < window_.length() && listed < most_runs_listed; ++listed) {
    const Count end = next_bit(first, false);
    runs.append({first, end - first, nullptr}, window_.lower);
    first = next_bit(end, true);
  }
  return std::move(runs).finish();
}

}  // namespace plait::io
