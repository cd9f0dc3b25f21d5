#pragma once

#include <functional>
#include <random>
#include <vector>

#include "io/system_calls.hpp"

namespace plait::io {

// One file in memory, which all simulated ranks see. Like a real one, it cuts transfers short and interrupts
// calls, only far more often.
class SimDisk final : public SystemCalls {
 public:
  explicit SimDisk(std::uint64_t seed) : random_(seed) {}

  int open(const char* path, int flags, mode_t permissions) override;
  int close(int fd) override;
  int unlink(const char* path) override;
  ssize_t pread(int fd, void* data, std::size_t bytes, off_t at) override;
  ssize_t pwrite(int fd, const void* data, std::size_t bytes, off_t at) override;
  void* mmap(int fd, std::size_t bytes, off_t at) override;
  int madvise(void* start, std::size_t bytes, int advice) override;
  int mincore(void* page, unsigned char* is_cached) override;
  int munmap(void* start, std::size_t bytes) override;
  ssize_t scatter(std::span<const iovec> to, std::span<const std::byte> from) override;
  int fsync(int fd) override;
  int ftruncate(int fd, off_t size) override;
  int fallocate(int fd, off_t size) override;
  int posix_fadvise(int fd, int advice) override;
  int set_flags(int fd, int flags) override;
  int fstatfs(int fd, struct statfs* facts) override;
  int statx(int fd, const char* path, unsigned wanted, struct statx* facts) override;

  std::vector<std::byte> contents;
  long type = 0xef53;  // as statfs gives it
  bool has_holes = false;
  bool has_pages_cached = true;
  bool is_capricious = true;
  // The call with this number fails, counted over all ranks. Those of mappings fail only by caprice.
  long failing_call = -1;
  int failure = 0;
  // Other ranks may run meanwhile.
  std::function<void()> during_transfer;

  long calls = 0;
  long writes = 0;
  long reads = 0;
  long scatters = 0;
  std::size_t bytes_of_failed_write = 0;
  int open_descriptors = 0;
  int direct_descriptors = 0;

 private:
  int outcome(bool may_be_interrupted = true);
  std::size_t shortened(std::size_t bytes);

  std::mt19937_64 random_;
};

}  // namespace plait::io
