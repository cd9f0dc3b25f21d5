#pragma once

#include "base/file_descriptor.hpp"
#include "plait/transport.hpp"

namespace plait::shm {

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
