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
// Always whole, even past the end of the file: a folio that a mapping cuts through takes a fault for each
// page.
constexpr Count mapping_bytes = 8 << 20;

// The kernel makes the stores. So a full disk ends the copy, where the process's own store would get SIGBUS.
Count copy_into_mapping(const StoredFile& file, Count start, const Region& part, const std::byte* data) {
  const StoredFile::Mapping mapping = file.map(start, mapping_bytes);
  if (!mapping) return 0;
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
  // A mapping ends with the file. This makes the file long enough, and unlike a resize it never shortens it.
  try {
    Count last = 0;
    file.write(region.bounds().upper - 1, {data + region.bytes - 1, 1}, last);
  } catch (const Error&) {
    return 0;
  }
  Count written = 0;
  for (Count end = 0; written == end && end < region.bytes;) {
    const Count start = address_of(region, end) / mapping_bytes * mapping_bytes;
    end = bytes_below(region, start + std::min(mapping_bytes, INT64_MAX - start));
    written += copy_into_mapping(file, start, slice(region, {written, end}), data + written);
  }
  return written;
}

}  // namespace plait::io
