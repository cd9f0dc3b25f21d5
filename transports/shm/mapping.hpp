#pragma once

#include "base/file_descriptor.hpp"
#include "plait/transport.hpp"

namespace plait::shm {

// What `ulimit -f` allows.
std::size_t largest_memory();
// Zeroed memory with no name: it needs no /dev/shm, and goes when its last user does, however that ends.
FileDescriptor make_memory(std::size_t size);

class Mapping final : public SharedRegion {
 public:
  // Maps all of `memory`, which may be closed afterwards.
  explicit Mapping(const FileDescriptor& memory);
  Mapping(const Mapping&) = delete;
  ~Mapping() override;

  std::span<std::byte> bytes() const override { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace plait::shm
