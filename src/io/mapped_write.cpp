#include "io/mapped_write.hpp"

#include <algorithm>
#include <climits>
#include <vector>

#include "base/error.hpp"
#include "datatype/region_parts.hpp"

namespace plait::io {
namespace {

constexpr Count fewest_mapped_runs = 32;
constexpr Count longest_mapped_period = 32 << 10;  // from the start of one run to that of the next
constexpr Count least_read_ahead_span = 1 << 20;
// Always whole, even past the end of the file: a folio that a mapping cuts through takes a fault for each
// page.
constexpr Count mapping_bytes = 8 << 20;

bool is_cached(SystemCalls& calls, std::byte* mapping, Count offset) {
  unsigned char flags = 0;
  return calls.mincore(mapping + offset / getpagesize() * getpagesize(), &flags) == 0 && (flags & 1) != 0;
}

// A store must first read its page. A plain write need not, if it covers the page.
bool would_read_in_vain(SystemCalls& calls, std::byte* mapping, const Region& part, Count start) {
  if (part.bytes / part.runs() < getpagesize()) return false;
  const Bounds bounds = part.bounds();
  return !is_cached(calls, mapping, bounds.lower - start) ||
         !is_cached(calls, mapping, bounds.upper - 1 - start);
}

// Reading ahead makes large folios, which are quicker. But a store to one allocates disk blocks for all of
// it.
bool may_read_ahead(const Region& part) {
  const Count span = part.bounds().length();
  return span >= least_read_ahead_span && span / part.runs() <= getpagesize() && part.bytes >= span / 4;
}

// A store needs the file to be long enough. Unlike a resize, this never shortens it.
bool write_last_byte(const StoredFile& file, const Region& part, const std::byte* data) {
  try {
    Count written = 0;
    file.write(part.bounds().upper - 1, {data + part.bytes - 1, 1}, written);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The kernel makes the stores. So a full disk ends the copy, where the process's own store would get SIGBUS.
Count copy_into_mapping(const StoredFile& file, Count start, const Region& part, const std::byte* data) {
  const StoredFile::Mapping mapping = file.map(start, mapping_bytes);
  if (!mapping || would_read_in_vain(file.calls(), mapping.get(), part, start) ||
      !write_last_byte(file, part, data))
    return 0;
  if (!may_read_ahead(part)) file.calls().madvise(mapping.get(), mapping_bytes, MADV_RANDOM);
  std::vector<iovec> runs;
  runs.reserve(IOV_MAX);
  Count listed = 0;
  Count copied = 0;
  const auto copy_listed = [&] {
    copied += std::max<ssize_t>(file.calls().scatter(runs, {data + copied, std::size_t(listed - copied)}), 0);
    runs.clear();
    return copied == listed;
  };
  for_each_run(part, [&](Bounds run) {
    runs.push_back({mapping.get() + (run.lower - start), std::size_t(run.length())});
    listed += run.length();
    return (runs.size() < IOV_MAX && listed < part.bytes) || copy_listed();
  });
  return copied;
}

}  // namespace

bool pays_to_map(const FileSystem& system, const Region& region) {
  return system.may_be_mapped && region.runs() >= fewest_mapped_runs && region.ascends() &&
         region.bounds().length() / region.runs() <= longest_mapped_period;
}

Count write_by_mapping(const StoredFile& file, const Region& region, const std::byte* data) {
  Count written = 0;
  for (Count end = 0; written == end && end < region.bytes;) {
    const Count start = address_of(region, end) / mapping_bytes * mapping_bytes;
    end = bytes_below(region, start + std::min(mapping_bytes, INT64_MAX - start));
    written += copy_into_mapping(file, start, slice(region, {written, end}), data + written);
  }
  return written;
}

}  // namespace plait::io
