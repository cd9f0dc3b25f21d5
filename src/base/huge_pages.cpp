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

bool HugePages::note_use(std::span<const std::byte> buffer) noexcept {
  std::size_t bytes_moved = 0;
  unless_out_of_memory([&] {
    if (!policy_) policy_ = read_policy();
    const std::size_t size = policy_->page_size;
    if (size == 0) return;
    if (ranges_.size() > most_ranges) ranges_.clear();
    const auto begin = reinterpret_cast<std::uintptr_t>(buffer.data());
    const std::uintptr_t end = begin + buffer.size();
    for (std::uintptr_t start = begin / size * size; start < end; start += size) {
      Range& range = ranges_[start];
      if (!is_due(range, std::max(begin, start) - start, std::min(end - start, size))) continue;
      if (bytes_moved >= most_bytes_moved_at_once) continue;
      // The program may free the memory, and get small pages at the same address.
      range = {.in_buffers = {}, .uses_until_move = range.uses_until_move * 8};
      if (!may_move(start)) continue;
      move_({reinterpret_cast<std::byte*>(start), size});
      bytes_moved += size;
    }
  });
  return bytes_moved != 0;
}

// A kernel before 6.1 refuses, and so does one without a free huge page. Nothing changes then.
void HugePages::collapse(std::span<std::byte> range) {
  constexpr int madv_collapse = 25;
  madvise(range.data(), range.size(), madv_collapse);
}

// MADV_COLLAPSE ignores both settings. With `defer` or `never`, nothing is to wait while memory is compacted.
HugePages::Policy HugePages::read_policy() const {
  const std::string folder = system_ + "/kernel/mm/transparent_hugepage/";
  const std::string choices = first_line_of(folder + "enabled") + first_line_of(folder + "defrag");
  Policy policy;
  if (choices.find("[never]") != choices.npos || choices.find("[defer]") != choices.npos) return policy;
  std::ifstream(folder + "hpage_pmd_size") >> policy.page_size;
  policy.has_one_node = first_line_of(system_ + "/devices/system/node/online").size() <= 1;
  return policy;
}

bool HugePages::is_due(Range& range, std::size_t begin, std::size_t end) const {
  const std::size_t size = policy_->page_size;
  range.in_buffers.add(begin, end);
  range.bytes_used += end - begin;
  return range.bytes_used / size >= range.uses_until_move && range.in_buffers.contains(0, size);
}

bool HugePages::may_move(std::uintptr_t start) const {
  const std::size_t pages = policy_->page_size / getpagesize();
  return is_resident_and_private(start, pages) && (policy_->has_one_node || is_on_one_node(start, pages));
}

}  // namespace plait
