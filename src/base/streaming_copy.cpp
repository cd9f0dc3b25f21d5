#include "base/streaming_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace plait {

#if defined(__x86_64__)
namespace {

constexpr std::size_t line = 64;

[[gnu::target("avx")]] void stream_lines(std::byte* to, const std::byte* from, std::size_t size) {
  for (std::size_t done = 0; done < size; done += line) {
    const auto* source = reinterpret_cast<const __m256i*>(from + done);
    auto* target = reinterpret_cast<__m256i*>(to + done);
    _mm256_stream_si256(target, _mm256_loadu_si256(source));
    _mm256_stream_si256(target + 1, _mm256_loadu_si256(source + 1));
  }
  _mm_sfence();
}

// The first and the last line are copied apart, so that all other stores are aligned.
[[gnu::target("avx")]] void copy_by_vectors(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, line);
  for (std::size_t done = line - reinterpret_cast<std::uintptr_t>(to) % line; done + line < size;
       done += line) {
    const auto* source = reinterpret_cast<const __m256i*>(from + done);
    auto* target = reinterpret_cast<__m256i*>(to + done);
    const __m256i low = _mm256_loadu_si256(source);
    const __m256i high = _mm256_loadu_si256(source + 1);
    _mm256_store_si256(target, low);
    _mm256_store_si256(target + 1, high);
  }
  std::memcpy(to + size - line, from + size - line, line);
}

}  // namespace
#endif

void cached_copy(std::byte* to, const std::byte* from, std::size_t size) {
#if defined(__x86_64__)
  // Between these sizes memcpy is `rep movsb`.
  constexpr std::size_t most_cached_copy = 1 << 20;
  if (size >= least_cached_copy && size <= most_cached_copy && __builtin_cpu_is("amd") &&
      __builtin_cpu_supports("avx"))
    return copy_by_vectors(to, from, size);
#endif
  std::memcpy(to, from, size);
}

void streaming_copy(std::byte* to, const std::byte* from, std::size_t size) {
  std::size_t copied = 0;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx")) {
    const std::size_t head = std::min(-reinterpret_cast<std::uintptr_t>(to) % line, size);
    copied = head + (size - head) / line * line;
    std::memcpy(to, from, head);
    stream_lines(to + head, from + head, copied - head);
  }
#endif
  std::memcpy(to + copied, from + copied, size - copied);
}

}  // namespace plait
