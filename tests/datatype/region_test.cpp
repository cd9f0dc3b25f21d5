#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "datatype/external32.hpp"
#include "datatype/region_parts.hpp"
#include "tests/datatype/type_map.hpp"

namespace plait {
namespace {

std::vector<Count> addresses_in(const Region& region) {
  std::vector<Count> addresses;
  for_each_run(region, [&](Bounds run) {
    for (Count address = run.lower; address < run.upper; ++address) addresses.push_back(address);
    return true;
  });
  return addresses;
}

RC_GTEST_PROP(Region, AnySliceHasTheAddressesOfTheTypeMap, ()) {
  const ModelledType type = any_type(3);
  const std::vector<Count> all = Items(type, 3, 0).map.bytes();
  RC_PRE(!all.empty());
  const Count first = pick(0, std::ssize(all) - 1), end = pick(first + 1, std::ssize(all));
  const std::vector<Count> expected(all.begin() + first, all.begin() + end);
  const Region part = slice(type.layout->region(3), {first, end});

  RC_ASSERT(addresses_in(part) == expected);
  RC_ASSERT(part.bounds().lower == std::ranges::min(expected));
  RC_ASSERT(part.bounds().upper == std::ranges::max(expected) + 1);
  const Count packed = pick(0, part.bytes - 1);
  RC_ASSERT(address_of(part, packed) == expected[packed]);
  RC_ASSERT(part.ascends() == (std::ranges::adjacent_find(expected, std::greater_equal()) == expected.end()));
  if (!part.ascends()) return;
  const Count address = pick(part.bounds().lower - 1, part.bounds().upper + 1);
  RC_ASSERT(bytes_below(part, address) == std::ranges::lower_bound(expected, address) - expected.begin());
}

TEST(Region, ASliceOfABillionBlocksHasAFewPieces) {
  const LayoutPtr column = Layout::strided(1'000'000'000, 3, 64, *Layout::of(Element::byte));
  const Region part = slice(column->region(1), {1, 2'999'999'999});
  EXPECT_EQ(part.shape->pieces.size(), 3U);
  EXPECT_EQ(bytes_below(part, 64 * 500'000'000L), 3 * 500'000'000L - 1);
}

RC_GTEST_PROP(External32, ConvertsAnyElementsAsItDoesTheWhole, ()) {
  const ModelledType type = any_type(3);
  Items items(type, 3, 1);
  const Layout& layout = *type.layout;
  std::vector<std::byte> whole(3 * layout.external_size());
  pack_external32(items.address(), 3, layout, whole.data());
  const Count first = pick(0, std::ssize(items.map.entries)),
              end = pick(first, std::ssize(items.map.entries));
  const Bounds packed{layout.bytes_of(first), layout.bytes_of(end)};  // these elements keep their sizes
  std::vector<std::byte> part(packed.length());
  pack_external32(layout.buffer(items.address(), 3), layout, packed, part.data());
  RC_ASSERT(std::equal(part.begin(), part.end(), whole.begin() + packed.lower));
}

}  // namespace
}  // namespace plait
