#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/file_descriptor.hpp"
#include "plait/transport.hpp"

namespace plait::rma {

// Where the segments of the ranks that share a region lie in it, after `words` bytes for their locks.
struct RegionPlan {
  // Each segment begins at a multiple of its alignment; an alignment of 1 joins it to the one before.
  RegionPlan(std::size_t words, std::span<const std::size_t> sizes, std::span<const std::size_t> alignments);

  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

// Throws ErrorClass::no_mem if the host has less to give.
void check_host_has(std::size_t bytes);

// Zeroed memory of this process alone.
std::unique_ptr<SharedRegion> make_private_region(std::size_t bytes, std::size_t alignment);

// Maps a shared region once more, at a multiple of the alignment.
std::unique_ptr<SharedRegion> map_aligned(const SharedRegion& region, std::size_t alignment);

// Memory that the ranks of a host share without a transport's help, by opening the maker's descriptor.
struct RegionFile {
  struct Address {
    std::int64_t process = 0;
    std::int64_t descriptor = 0;
    std::uint64_t inode = 0;
  };

  explicit RegionFile(std::size_t bytes);
  // Works while the maker's object lasts.
  static std::unique_ptr<SharedRegion> map(const Address& address);

  FileDescriptor descriptor;
  Address address;
};

// Takes real pages now, so that the lack of them is an error and not a signal later. They come from the
// caller's NUMA node.
void take_pages(std::span<std::byte> memory);

}  // namespace plait::rma
