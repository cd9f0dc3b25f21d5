// How algorithms divide ranks and data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include "comm/group.hpp"
#include "datatype/buffer.hpp"

namespace plait::coll {

// Consecutive ranks.
struct Span {
  int first;
  int end;

  int size() const { return end - first; }
  bool contains(int rank) const { return rank >= first && rank < end; }
  // Halving a team again and again gives the canonical tree. Algorithms that reduce along it all give the
  // same bits, whatever the placement and the count, and keep rank order.
  Span lower() const { return {first, middle()}; }
  Span upper() const { return {middle(), end}; }
  int middle() const { return first + (size() + 1) / 2; }
};

// How many levels of the canonical tree one round of messages may cover.
enum class Fan : std::uint8_t { two = 1, eight = 3, all = 31 };

// The parts of a span for one round. They differ in size by one at most, and the rounds share the levels
// evenly.
class Split {
 public:
  Split(Span span, Fan fan) : span_(span) {
    const int depth = static_cast<int>(std::bit_width(static_cast<unsigned>(span.size() - 1)));
    const int rounds = (depth - 1) / static_cast<int>(fan) + 1;
    levels_ = rounds == 1 ? 0 : (depth - 1) / rounds + 1;
  }

  int parts() const { return levels_ == 0 ? span_.size() : 1 << levels_; }

  Span part(int index) const {
    if (levels_ == 0) return {span_.first + index, span_.first + index + 1};
    Span part = span_;
    for (int level = levels_; level-- > 0;) part = (index >> level & 1) != 0 ? part.upper() : part.lower();
    return part;
  }

  int index_of(int rank) const {
    if (levels_ == 0) return rank - span_.first;
    int index = 0;
    Span part = span_;
    for (int level = 0; level < levels_; ++level) {
      const bool is_upper = rank >= part.middle();
      index = 2 * index + static_cast<int>(is_upper);
      part = is_upper ? part.upper() : part.lower();
    }
    return index;
  }

 private:
  Span span_;
  int levels_;  // 0: into single ranks
};

// One rank's place in a tree whose subtrees are spans. A span is headed by the root, or else by its first
// rank.
class TreeNode {
 public:
  TreeNode(int size, int rank, int root, Fan fan) : fan_(fan) {
    Span span{0, size};
    subtree_ = span;
    for (int head = root; span.size() > 1;) {
      if (head == rank) headed_[rounds_++] = span;
      const Split split(span, fan);
      span = split.part(split.index_of(rank));
      if (span.contains(head)) continue;
      parent_ = head;
      subtree_ = span;
      head = span.first;
    }
  }

  bool is_root() const { return parent_ == no_rank; }
  int parent() const { return parent_; }
  Span subtree() const { return subtree_; }
  // Counted from the top. In each, one part holds this rank, and the first ranks of the others are its
  // children.
  int rounds() const { return rounds_; }
  Split split(int round) const { return {headed_[round], fan_}; }

 private:
  Fan fan_;
  int parent_ = no_rank;
  int rounds_ = 0;
  Span subtree_;
  std::array<Span, 24> headed_;
};

// Divides a run of bytes into one block for each rank.
class Partition {
 public:
  static Partition even(std::size_t block_bytes) { return {block_bytes, 1, 0, nullptr}; }
  // As evenly as whole units allow.
  static Partition balanced(std::size_t bytes, std::size_t unit, int blocks) {
    return {unit, bytes / unit / blocks, bytes / unit % blocks, nullptr};
  }
  // It borrows `starts`, which counts units and ends with the total.
  static Partition at(std::span<const Count> starts, std::size_t unit) { return {unit, 0, 0, starts.data()}; }

  bool is_even() const { return starts_ == nullptr && longer_ == 0; }
  std::size_t offset(int block) const {
    const auto index = static_cast<std::size_t>(block);
    return unit_ * (starts_ != nullptr ? starts_[block] : index * units_each_ + std::min(index, longer_));
  }
  std::size_t bytes(Span blocks) const { return offset(blocks.end) - offset(blocks.first); }
  std::size_t bytes(int block) const { return bytes({block, block + 1}); }
  Buffer blocks(const std::byte* data, Span blocks) const {
    return Buffer::dense(data + offset(blocks.first), bytes(blocks));
  }
  Buffer block(const std::byte* data, int block) const { return blocks(data, {block, block + 1}); }

 private:
  Partition(std::size_t unit, std::size_t units_each, std::size_t longer, const Count* starts)
      : unit_(unit), units_each_(units_each), longer_(longer), starts_(starts) {}

  std::size_t unit_;
  std::size_t units_each_;
  std::size_t longer_;  // this many blocks have one unit more
  const Count* starts_;
};

// `count` blocks from `first` on, round a ring of `size`. The second span is empty unless they pass the end.
inline std::array<Span, 2> around(int first, int count, int size) {
  return {Span{first, std::min(first + count, size)}, Span{0, std::max(first + count - size, 0)}};
}

// Divides a run of bytes into the stages of a pipeline. There is at least one.
class Segments {
 public:
  Segments(std::size_t bytes, std::size_t wanted, std::size_t unit = 1)
      : bytes_(bytes), length_(bytes <= wanted ? bytes : std::max(wanted - wanted % unit, unit)) {}

  std::size_t count() const { return bytes_ <= length_ ? 1 : (bytes_ - 1) / length_ + 1; }
  std::size_t longest() const { return length_; }
  std::size_t offset(std::size_t index) const { return index * length_; }
  std::size_t bytes(std::size_t index) const { return std::min(length_, bytes_ - offset(index)); }
  Buffer of(const std::byte* data, std::size_t index) const {
    return Buffer::dense(data + offset(index), bytes(index));
  }

 private:
  std::size_t bytes_;
  std::size_t length_;
};

}  // namespace plait::coll
