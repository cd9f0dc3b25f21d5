#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/mman.h>

#include <array>
#include <numeric>

#include "base/error.hpp"
#include "datatype/array_layouts.hpp"
#include "datatype/external32.hpp"
#include "datatype/layout_description.hpp"
#include "datatype/numbers.hpp"
#include "tests/datatype/type_map.hpp"

namespace plait {
namespace {

using testing::ElementsAre;

RC_GTEST_PROP(Layout, HasTheSizeAndBoundsOfItsTypeMap, ()) {
  const auto [layout, map] = any_type(3);
  RC_ASSERT(layout->size() == std::ssize(map.bytes()));
  RC_ASSERT(layout->lower_bound() == map.lower_bound());
  RC_ASSERT(layout->extent() == map.extent());
  RC_ASSERT(layout->true_lower_bound() == map.true_bounds().lower);
  RC_ASSERT(layout->true_extent() == map.true_bounds().length());
}

RC_GTEST_PROP(Layout, IsDenseExactlyWhenItsBytesAreOneRun, ()) {
  const ModelledType type = any_type(3);
  const Count count = pick(0, 3);
  const std::vector<Count> bytes = Items(type, count, 0).map.bytes();
  const auto jumps = [](Count a, Count b) { return b != a + 1; };
  const bool one_run = std::adjacent_find(bytes.begin(), bytes.end(), jumps) == bytes.end();
  RC_ASSERT(type.layout->buffer(nullptr, count).is_dense() == one_run);
}

RC_GTEST_PROP(Layout, CountsTheElementsInAnyPrefix, ()) {
  const ModelledType type = any_type(3);
  Count bytes = 0, elements = 0;
  for (const TypeMap::Entry& entry : Items(type, 2, 0).map.entries) {
    const Count size = traits_of(entry.element).bytes;
    if (size > 1) RC_ASSERT(!type.layout->elements_in(bytes + size - 1).has_value());
    bytes += size;
    RC_ASSERT(type.layout->elements_in(bytes).value_or(-1) == ++elements);
    RC_ASSERT(type.layout->bytes_of(elements) == bytes);
  }
}

// Calls `visit` for pieces that cover `bytes`, last piece first.
void in_any_pieces(Count bytes, const std::function<void(std::size_t, std::size_t)>& visit) {
  while (bytes > 0) {
    const Count length = pick(1, bytes);
    bytes -= length;
    visit(bytes, length);
  }
}

Count any_count(const ModelledType& type) { return pick(0, type.layout->size() < 100 ? 150 : 4); }

RC_GTEST_PROP(Pack, GivesTheBytesOfTheTypeMapInAnyPieces, ()) {
  const ModelledType type = any_type(3);
  const Count count = any_count(type);
  Items items(type, count, 1);
  const Buffer buffer = type.layout->buffer(items.address(), count);
  std::vector<std::byte> packed(buffer.bytes);
  in_any_pieces(std::ssize(packed), [&](auto offset, auto bytes) {
    pack(buffer, offset, {&packed[offset], bytes});
  });
  RC_ASSERT(packed == items.packed());
}

RC_GTEST_PROP(LayoutDescription, GivesALayoutWithTheSameBytes, ()) {
  const ModelledType type = any_type(3);
  RC_PRE(type.layout->size() > 0);
  const LayoutPtr described = layout_from(describe_layout(*type.layout));
  RC_ASSERT(described->true_lower_bound() == type.layout->true_lower_bound());
  RC_ASSERT(described->true_extent() == type.layout->true_extent());
  Items items(type, 3, 1);
  const Buffer buffer = described->buffer(items.address(), 3);
  std::vector<std::byte> packed(buffer.bytes);
  pack(buffer, 0, packed);
  RC_ASSERT(packed == items.packed());
}

RC_GTEST_PROP(Unpack, WritesTheBytesOfTheTypeMapAndNoOthers, ()) {
  const ModelledType type = any_type(3);
  const Count count = any_count(type);
  Items source(type, count, 1), target(type, count, 2), expected(type, count, 2);
  for (const Count at : source.map.bytes()) expected.at(at) = source.at(at);
  const std::vector<std::byte> packed = source.packed();
  const Buffer buffer = type.layout->buffer(target.address(), count);
  in_any_pieces(std::ssize(packed), [&](auto offset, auto bytes) {
    unpack({&packed[offset], bytes}, buffer, offset);
  });
  RC_ASSERT(target.memory == expected.memory);
}

RC_GTEST_PROP(Copy, MovesDataBetweenDifferentLayouts, ()) {
  const ModelledType from = any_type(2), to = any_type(2);
  Items source(from, 40, 1), target(to, 40, 2);
  RC_PRE(!target.overlap());
  const std::vector<std::byte> sent = source.packed();
  std::vector<std::byte> expected = target.packed();
  const std::size_t bytes = std::min(sent.size(), expected.size());
  std::copy_n(sent.begin(), bytes, expected.begin());
  copy(from.layout->buffer(source.address(), 40), to.layout->buffer(target.address(), 40), bytes);
  RC_ASSERT(target.packed() == expected);
}

RC_GTEST_PROP(External32, ComesBackUnchanged, ()) {
  const ModelledType type = any_type(3);
  const Count count = any_count(type);
  Items source(type, count, 1), target(type, count, 2);
  std::vector<std::byte> external(count * type.layout->external_size());
  pack_external32(source.address(), count, *type.layout, external.data());
  unpack_external32(external.data(), target.address(), count, *type.layout);
  RC_ASSERT(target.packed() == source.packed());
}

template <class Value>
std::vector<unsigned char> exported(Element element, Value value) {
  const LayoutPtr layout = Layout::of(element);
  std::vector<unsigned char> external(layout->external_size());
  pack_external32(&value, 1, *layout, reinterpret_cast<std::byte*>(external.data()));
  Value back{};
  unpack_external32(reinterpret_cast<std::byte*>(external.data()), &back, 1, *layout);
  EXPECT_TRUE(back == value);
  return external;
}

TEST(External32, HasTheStandardsSizesAndByteOrder) {
  EXPECT_THAT(exported(Element::int32, 0x01020304), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(exported(Element::c_long, -2L), ElementsAre(0xff, 0xff, 0xff, 0xfe));
  EXPECT_THAT(exported(Element::c_unsigned_long, 0x80000001UL), ElementsAre(0x80, 0, 0, 1));
  EXPECT_THAT(exported(Element::wide_char, L'\u20ac'), ElementsAre(0x20, 0xac));
  EXPECT_THAT(exported(Element::complex_float32, std::array{1.0F, -2.0F}),
              ElementsAre(0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0));
  EXPECT_THAT(exported(Element::short_int, std::pair<short, int>{1, 2}), ElementsAre(0, 1, 0, 0, 0, 2));
  EXPECT_THAT(exported(Element::long_double, 1.5L),
              ElementsAre(0x3f, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
}

// On POWER these need both halves of a pair of doubles.
TEST(External32, HoldsLongRealsInQuadruplePrecision) {
  EXPECT_THAT(exported(Element::long_double, -1 - 0x1p-60L),
              ElementsAre(0xbf, 0xff, 0, 0, 0, 0, 0, 0, 0, 0x10, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(exported(Element::float128, Float128{1} + 0x1p-100),
              ElementsAre(0x3f, 0xff, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x10, 0));
}

TEST(Layout, APairIsLaidOutLikeItsStructAndCountsAsTwoElements) {
  const LayoutPtr pair = Layout::of(Element::double_int);
  EXPECT_EQ(pair->size(), 12);
  EXPECT_EQ(pair->extent(), sizeof(std::pair<double, int>));
  EXPECT_EQ(pair->elements_in(20), 3);
  EXPECT_EQ(pair->elements_in(16), std::nullopt);
  EXPECT_EQ(Layout::contiguous(4, *pair)->bytes_of(3), 20);
}

TEST(Layout, MarkersSetBoundsThatPlainDataCannotMove) {
  const LayoutPtr lower = Layout::lower_marker(), upper = Layout::upper_marker(),
                  number = Layout::of(Element::int32);
  const std::array<Layout::Block, 4> blocks{
      {{-3, 1, lower.get()}, {0, 1, number.get()}, {6, 1, upper.get()}, {40, 1, number.get()}}};
  const LayoutPtr twice = Layout::contiguous(2, *Layout::blocks(blocks));
  EXPECT_EQ(twice->lower_bound(), -3);
  EXPECT_EQ(twice->extent(), 18);
  EXPECT_EQ(twice->true_extent(), 53);
}

TEST(Layout, RefusesSizesPast63Bits) {
  const LayoutPtr huge = Layout::contiguous(Count{1} << 40, *Layout::of(Element::float64));
  EXPECT_THROW(Layout::contiguous(Count{1} << 20, *huge), Error);
  EXPECT_THROW(Layout::strided(5, 1, Count{1} << 61, *huge), Error);
  EXPECT_THROW(huge->buffer(nullptr, Count{1} << 20), Error);
}

TEST(Pack, ReachesPast4GiBWithoutWalkingThere) {
  constexpr Count count = Count{5} << 27;  // 5 GiB packed, in address space that is never backed
  constexpr std::size_t room = 16 * count;
  void* space =
      mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(space, MAP_FAILED);
  const LayoutPtr layout = Layout::strided(count, 1, 16, *Layout::of(Element::float64));
  const Buffer buffer = layout->buffer(space, 1);
  const std::array<double, 2> sent{1.5, 2.5};
  std::array<double, 2> back{};
  unpack(std::as_bytes(std::span(sent)), buffer, buffer.bytes - sizeof sent);
  pack(buffer, buffer.bytes - sizeof back, std::as_writable_bytes(std::span(back)));
  EXPECT_THAT(std::span(static_cast<double*>(space) + 2 * count - 4, 4), ElementsAre(1.5, 0, 2.5, 0));
  EXPECT_EQ(back, sent);
  munmap(space, room);
}

RC_GTEST_PROP(ArrayLayout, TakesTheIndicesThatAProcessIsDealt, ()) {
  struct Deal {
    Count size, block, processes, process;
  };
  const auto any_deal = [] {
    const Count processes = pick(1, 4);
    return Deal{pick(1, 20), pick(1, 7), processes, pick(0, processes - 1)};
  };
  const Deal x = any_deal(), y = any_deal();
  std::vector<int> array(x.size * y.size), expected;
  std::iota(array.begin(), array.end(), 0);
  for (const int i : array)
    if (i % x.size / x.block % x.processes == x.process && i / x.size / y.block % y.processes == y.process)
      expected.push_back(i);

  const std::array dimensions{dealt_out(x.size, x.block, x.process, x.processes),
                              dealt_out(y.size, y.block, y.process, y.processes)};
  const LayoutPtr layout = array_layout(dimensions, *Layout::of(Element::int32));
  std::vector<int> taken(layout->size() / sizeof(int));
  pack(layout->buffer(array.data(), 1), 0, std::as_writable_bytes(std::span(taken)));
  RC_ASSERT(taken == expected);
  RC_ASSERT(layout->extent() == std::ssize(array) * 4);
}

}  // namespace
}  // namespace plait
