#include "base/huge_pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "base/fault.hpp"
#include "base/file_descriptor.hpp"

namespace plait {
namespace {

// These bound how long one message is held up, and the table.
constexpr std::size_t most_bytes_moved_at_once = 64 << 20;
constexpr std::size_t most_ranges = 8192;

std::string first_line_of(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

// Otherwise a move would take more memory, or change a file's cache.
bool is_resident_and_private(std::uintptr_t start, std::size_t pages) {
  constexpr std::uint64_t present = 1ULL << 63, file_or_shared = 1ULL << 61, mapped_once = 1ULL << 56;
  std::vector<std::uint64_t> entries(pages);
  const auto bytes = ssize_t(std::span(entries).size_bytes());
  const FileDescriptor map(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  return pread(map.get(), entries.data(), bytes, off_t(start / getpagesize() * sizeof entries[0])) == bytes &&
         std::ranges::all_of(entries, [](std::uint64_t entry) {
           return (entry & (present | file_or_shared | mapped_once)) == (present | mapped_once);
         });
}

// Threads that have spread their data over the nodes keep it so.
bool is_on_one_node(std::uintptr_t start, std::size_t pages) {
  std::vector<std::uintptr_t> addresses(pages);
  for (std::size_t page = 0; page < pages; ++page) addresses[page] = start + page * getpagesize();
  std::vector<int> nodes(pages);
  return syscall(SYS_move_pages, 0, pages, addresses.data(), nullptr, nodes.data(), 0) == 0 &&
         std::ranges::count(nodes, nodes.front()) == std::ssize(nodes);
}

}  // namespace

// MADV_COLLAPSE ignores both settings. With `defer` or `never`, nothing is to wait while memory is compacted.
HugePages::HugePages(const std::string& system, Move move) : move_(std::move(move)) {
  const std::string folder = system + "/kernel/mm/transparent_hugepage/";
  const std::string choices = first_line_of(folder + "enabled") + first_line_of(folder + "defrag");
  if (choices.find("[never]") != choices.npos || choices.find("[defer]") != choices.npos) return;
  std::ifstream(folder + "hpage_pmd_size") >> page_size_;
  has_one_node_ = first_line_of(system + "/devices/system/node/online").size() <= 1;
}

bool HugePages::note_use(std::span<const std::byte> buffer) noexcept {
  if (page_size_ == 0) return false;
  const auto begin = reinterpret_cast<std::uintptr_t>(buffer.data());
  const std::uintptr_t end = begin + buffer.size();
  std::size_t bytes_moved_now = 0;
  std::size_t bytes_in_huge_pages = 0;
  unless_out_of_memory([&] {
    if (ranges_.size() > most_ranges) ranges_.clear();
    for (std::uintptr_t start = begin / page_size_ * page_size_; start < end; start += page_size_) {
      Range& range = ranges_[start];
      const std::size_t first = std::max(begin, start) - start;
      const std::size_t last = std::min(end - start, page_size_);
      if (is_due(range, first, last) && bytes_moved_now < most_bytes_moved_at_once) {
        // The program may free the memory, and get small pages at the same address.
        range = {.in_buffers = {}, .uses_until_move = range.uses_until_move * 8};
        range.is_moved = may_move(start) && move_({reinterpret_cast<std::byte*>(start), page_size_});
        bytes_moved_now += page_size_;
      }
      if (range.is_moved) bytes_in_huge_pages += last - first;
    }
  });
  return 2 * bytes_in_huge_pages >= buffer.size();
}

// A kernel before 6.1 refuses, and so does one without a free huge page. Nothing changes then.
bool HugePages::collapse(std::span<std::byte> range) {
  constexpr int madv_collapse = 25;
  return madvise(range.data(), range.size(), madv_collapse) == 0;
}

bool HugePages::is_due(Range& range, std::size_t begin, std::size_t end) const {
  range.in_buffers.add(begin, end);
  range.bytes_used += end - begin;
  return range.bytes_used / page_size_ >= range.uses_until_move && range.in_buffers.contains(0, page_size_);
}

bool HugePages::may_move(std::uintptr_t start) const {
  const std::size_t pages = page_size_ / getpagesize();
  return is_resident_and_private(start, pages) && (has_one_node_ || is_on_one_node(start, pages));
}

}  // namespace plait
