#include "rma/window_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/available_memory.hpp"
#include "base/error.hpp"
#include "base/memory_file.hpp"

namespace plait::rma {
namespace {

constexpr std::size_t huge_page = 2 << 20;
// Asking the system takes longer than making a smaller window.
constexpr std::size_t least_checked_bytes = 4 << 20;
constexpr std::size_t largest_region = std::size_t{1} << 62;

std::size_t aligned_up(std::size_t value, std::size_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

class MappedRegion final : public SharedRegion {
 public:
  // The first `slack` bytes or fewer are skipped, to begin at a multiple of that.
  MappedRegion(std::size_t bytes, std::size_t slack, int flags, int descriptor) {
    void* start = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, flags, descriptor, 0);
    if (start == MAP_FAILED)
      fail(ErrorClass::no_mem, "cannot map {} bytes: {}; check `ulimit -v`", bytes, errno_text(errno));
    mapped_ = {static_cast<std::byte*>(start), bytes + slack};
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    used_ = mapped_.subspan(slack == 0 ? 0 : aligned_up(address, slack) - address, bytes);
  }
  MappedRegion(const MappedRegion&) = delete;
  ~MappedRegion() override { munmap(mapped_.data(), mapped_.size()); }

  std::span<std::byte> bytes() const override { return used_; }

 private:
  std::span<std::byte> mapped_;
  std::span<std::byte> used_;
};

struct stat status_of(const FileDescriptor& file) {
  struct stat status {};
  checked(fstat(file.get(), &status), "size up shared memory");
  return status;
}

}  // namespace

RegionPlan::RegionPlan(std::size_t words, std::span<const std::size_t> sizes,
                       std::span<const std::size_t> alignments)
    : bytes(words) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    offsets.push_back(aligned_up(bytes, alignments[i]));
    bytes = std::min(offsets.back() + sizes[i], largest_region);
  }
}

void check_host_has(std::size_t bytes) {
  if (bytes < least_checked_bytes) return;
  if (const std::uint64_t available = available_memory(); bytes > available) {
    fail(ErrorClass::no_mem,
         "the window needs {} MiB on this host, and only {} MiB are available to the job; make it smaller, "
         "or use more hosts",
         bytes >> 20, available >> 20);
  }
}

std::unique_ptr<SharedRegion> make_private_region(std::size_t bytes, std::size_t alignment) {
  if (bytes >= huge_page) alignment = std::max(alignment, huge_page);
  const std::size_t slack = alignment > std::size_t(getpagesize()) ? alignment : 0;
  auto region = std::make_unique<MappedRegion>(bytes, slack, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (bytes >= huge_page) madvise(region->bytes().data(), bytes, MADV_HUGEPAGE);
  return region;
}

// With an old size of 0, mremap leaves the old mapping.
std::unique_ptr<SharedRegion> map_aligned(const SharedRegion& region, std::size_t alignment) {
  const std::span<std::byte> bytes = region.bytes();
  auto aligned = std::make_unique<MappedRegion>(bytes.size(), alignment,
                                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (mremap(bytes.data(), 0, bytes.size(), MREMAP_MAYMOVE | MREMAP_FIXED, aligned->bytes().data()) ==
      MAP_FAILED)
    fail_with_errno("align shared memory");
  return aligned;
}

RegionFile::RegionFile(std::size_t bytes) : descriptor(make_memory(bytes)) {
  address = {getpid(), descriptor.get(), status_of(descriptor).st_ino};
}

std::unique_ptr<SharedRegion> RegionFile::map(const Address& address) {
  const std::string path = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  const FileDescriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOCTTY));
  if (!file || status_of(file).st_ino != address.inode) {
    fail(ErrorClass::rma_shared, "cannot open another rank's memory as {}; add shm to PLAIT_TRANSPORTS",
         path);
  }
  return std::make_unique<MappedRegion>(status_of(file).st_size, 0, MAP_SHARED, file.get());
}

// Linux before 5.14 does not know the advice, and gives each page at its first use.
void take_pages(std::span<std::byte> memory) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(memory.data()) % getpagesize();
  if (memory.empty() ||
      madvise(memory.data() - into_page, into_page + memory.size(), MADV_POPULATE_WRITE) == 0 ||
      errno == EINVAL)
    return;
  fail(ErrorClass::no_mem, "cannot get {} bytes of memory: {}; make the window smaller, or use more hosts",
       memory.size(), errno_text(errno));
}

}  // namespace plait::rma
