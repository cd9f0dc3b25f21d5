#include "collectives/scratch.hpp"

#include <atomic>
#include <cstring>

namespace plait::coll {

void copy_line_by_line(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t line = 64;
  for (; bytes >= line; bytes -= line, to += line, from += line) {
    std::memcpy(to, from, line);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // or the compiler makes one call of the loop
  }
  std::memcpy(to, from, bytes);
}

void copy_block(Call& call, const Buffer& from, const Buffer& to) {
  if (from.bytes > to.bytes || (from.bytes < to.bytes && !call.accepts_short_blocks)) {
    return call.fail_for_size(call.job().rank(), from.bytes, to.bytes);
  }
  if (from.is_dense() && to.is_dense()) return copy_data(call, to.base, from.base, from.bytes);
  copy(from, to, from.bytes);
  call.job().charge_for_memory_work(from.bytes);
}

}  // namespace plait::coll
