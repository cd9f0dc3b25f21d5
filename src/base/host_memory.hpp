#pragma once

#include <cstdint>
#include <span>

#include "base/file_descriptor.hpp"

namespace plait {

// Zeroed memory in which the ranks of one host keep what they have learnt. Each rank makes its own and
// publishes the locator. After the exchange, all join that of the host's first rank. This needs no launcher,
// no transport and nothing of that rank but that it lives.
//
// Where the system forbids it, as between two containers, a rank keeps its own. So what is kept here must be
// an economy, and never needed for a right result. It must hold no lock either: a rank may be stopped.
class HostMemory {
 public:
  // Plain bytes, which may go into an address.
  struct Locator {
    std::int32_t process = 0;
    std::int32_t descriptor = -1;
    std::uint64_t inode = 0;
  };

  // Only the pages in use take memory. Throws if there is no address space.
  explicit HostMemory(std::size_t size);
  HostMemory(const HostMemory&) = delete;
  ~HostMemory();

  const Locator& locator() const { return locator_; }
  // Call it before the first use, since what this rank has stored is lost. The address stays the same.
  bool join(const Locator& first_rank) noexcept;

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  bool map(const FileDescriptor& memory) noexcept;

  std::span<std::byte> bytes_;
  FileDescriptor memory_;  // open for as long as others may join
  Locator locator_;
};

}  // namespace plait
