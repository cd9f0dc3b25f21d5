#include "io/independent.hpp"

#include <algorithm>
#include <memory>

#include "io/mapped_write.hpp"

namespace plait::io {
namespace {

// While the kernel looks for one run, the processor can fetch the start of the next one's memory.
void prefetch_start(const std::byte* data, Count bytes) {
  constexpr Count line = 64;
  for (Count at = 0; at < std::min(bytes, 8 * line); at += line) __builtin_prefetch(data + at, 0, 2);
}

void move_each_run(const StoredFile& file, Direction direction, const Region& region, std::byte* data,
                   Count& moved) {
  const Count start = moved;
  for_each_run(region, [&](Bounds run) {
    const Count end = moved + run.length();
    const std::span bytes(data + (moved - start), run.length());
    prefetch_start(data + (end - start), region.bytes - (end - start));
    direction == Direction::write ? file.write(run.lower, bytes, moved) : file.read(run.lower, bytes, moved);
    return moved == end;
  });
}

// A write never fills the gaps. That would need locks, or undo what others write there.
void move_runs(const StoredFile& file, Direction direction, const Region& region, std::byte* data,
               Count& moved) {
  const bool maps = direction == Direction::write && pays_to_map(file.system(), region);
  const Count mapped = maps ? write_by_mapping(file, region, data) : 0;
  moved += mapped;
  move_each_run(file, direction, slice(region, {mapped, region.bytes}), data + mapped, moved);
}

// Moves a portion in steps that fit a buffer of bounded size.
class Stepper {
 public:
  Stepper(const StoredFile& file, Portion& portion, Count room)
      : file_(file),
        portion_(portion),
        room_(room),
        buffer_(std::make_unique_for_overwrite<std::byte[]>(room)) {}

  void write() {
    while (portion_.moved < portion_.in_file.bytes) {
      const Region part = next_part(portion_.moved + room_);
      pack(portion_.memory, portion_.moved, {buffer_.get(), std::size_t(part.bytes)});
      move_runs(file_, Direction::write, part, buffer_.get(), portion_.moved);
    }
  }

  void read(Wish sieving) {
    const Region& all = portion_.in_file;
    for (Count end = 0; portion_.moved == end && end < all.bytes;) {
      const Region part = next_part(sieving == Wish::disable ? end + room_ : bytes_within_reach());
      end += part.bytes;
      const bool sieves = sieving == Wish::enable || (sieving == Wish::automatic && pays_to_sieve(part));
      sieves ? read_with_gaps(part) : read_runs(part);
    }
  }

 private:
  Region next_part(Count end) const {
    return slice(portion_.in_file, {portion_.moved, std::min(end, portion_.in_file.bytes)});
  }

  Count bytes_within_reach() const {
    const Count start = address_of(portion_.in_file, portion_.moved);
    return bytes_below(portion_.in_file, start + std::min(room_, INT64_MAX - start));
  }

  bool pays_to_sieve(const Region& part) const {
    return part.runs() > 1 && part.runs() * file_.system().call_cost > part.bounds().length();
  }

  void read_with_gaps(const Region& part) {
    const Bounds span = part.bounds();
    Count got = 0;
    file_.read(span.lower, {buffer_.get(), std::size_t(span.length())}, got);
    const Count bytes = got == span.length() ? part.bytes : bytes_below(part, span.lower + got);
    const Placed from(Layout::displaced(buffer_.get(), -span.lower), part);
    copy(from.buffer(), portion_.memory_part({portion_.moved, portion_.moved + part.bytes}).buffer(), bytes);
    portion_.moved += bytes;
  }

  void read_runs(const Region& part) {
    const Buffer& memory = portion_.memory;
    if (memory.is_dense())
      return move_runs(file_, Direction::read, part, memory.base + portion_.moved, portion_.moved);
    Count got = 0;
    move_runs(file_, Direction::read, part, buffer_.get(), got);
    unpack({buffer_.get(), std::size_t(got)}, memory, portion_.moved);
    portion_.moved += got;
  }

  const StoredFile& file_;
  Portion& portion_;
  const Count room_;
  const std::unique_ptr<std::byte[]> buffer_;
};

Wish sieving_of(const Portion& portion, const Hints& hints, const FileSystem& system) {
  const Region& region = portion.in_file;
  if (portion.direction == Direction::write || !region.shape || !region.ascends()) return Wish::disable;
  const bool has_long_runs = region.bytes / region.runs() >= system.call_cost;
  return hints.sieve_reads == Wish::automatic && has_long_runs ? Wish::disable : hints.sieve_reads;
}

// A local file takes one write at a time. A rank that meanwhile copies its next bytes into its cache holds
// the file's lock for less long.
bool pays_to_stage(const Portion& portion, const FileSystem& system) {
  return portion.direction == Direction::write && portion.has_company && system.is_local &&
         !pays_to_map(system, portion.in_file);
}

}  // namespace

Count sieve_bytes_of(const Hints& hints, const FileSystem& system) {
  return hints.sieve_bytes.value_or(std::min(system.transfer_bytes, hints.buffer_bytes));
}

void move_alone(const StoredFile& file, const Hints& hints, Portion& portion) {
  const Region& region = portion.in_file;
  const Wish sieving = sieving_of(portion, hints, file.system());
  if (sieving == Wish::disable && portion.memory.is_dense() && !pays_to_stage(portion, file.system()))
    return move_runs(file, portion.direction, region, portion.memory.base, portion.moved);
  const Count room = sieving == Wish::disable
                         ? std::min(region.bytes, file.system().transfer_bytes)
                         : std::min(region.bounds().length(), sieve_bytes_of(hints, file.system()));
  Stepper stepper(file, portion, room);
  portion.direction == Direction::write ? stepper.write() : stepper.read(sieving);
}

}  // namespace plait::io
