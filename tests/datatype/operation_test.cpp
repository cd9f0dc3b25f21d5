#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <complex>
#include <random>

#include "base/error.hpp"
#include "datatype/kernels.hpp"
#include "datatype/numbers.hpp"
#include "tests/datatype/type_map.hpp"

namespace plait {
namespace {

template <class Value>
std::optional<Value> reference(Operator op, Value a, Value b) {
  if (op == Operator::max) return std::max(a, b);
  if (op == Operator::min) return std::min(a, b);
  if constexpr (std::is_floating_point_v<Value>) {
    if (op == Operator::sum) return a + b;
    if (op == Operator::product) return a * b;
  } else {
    const auto x = static_cast<std::uint64_t>(+a), y = static_cast<std::uint64_t>(+b);
    if (op == Operator::sum) return static_cast<Value>(x + y);
    if (op == Operator::product) return static_cast<Value>(x * y);
    if (op == Operator::logical_and) return a && b;
    if (op == Operator::logical_or) return a || b;
    if (op == Operator::logical_xor) return !a != !b;
    if (op == Operator::bit_and) return a & b;
    if (op == Operator::bit_or) return a | b;
    if (op == Operator::bit_xor) return a ^ b;
  }
  return std::nullopt;
}

template <class Value>
Value random_value(std::mt19937_64& random) {
  if (random() % 4 == 0) return 0;
  if constexpr (std::is_floating_point_v<Value>) return static_cast<Value>(static_cast<int>(random())) / 977;
  return static_cast<Value>(random());
}

// Tries counts on both sides of every vector width, at odd addresses, with the result in each possible place.
template <class Value>
void expect_scalar_results(Kernel kernel, Operator op) {
  std::mt19937_64 random(1);
  for (const std::size_t count : {0, 1, 2, 3, 7, 8, 15, 16, 17, 31, 33, 63, 64, 65, 127, 200, 257}) {
    for (const int target : {0, 1, 2}) {
      const std::size_t bytes = count * sizeof(Value);
      std::array<std::vector<std::byte>, 3> memory;
      std::array<std::byte*, 3> at{};
      for (int i = 0; i < 3; ++i) {
        memory[i].assign(bytes + 65, std::byte{0x5a});
        at[i] = &memory[i][random() % 64];
      }
      std::vector<Value> expected, got;
      for (std::size_t i = 0; i < bytes; i += sizeof(Value)) {
        const Value a = random_value<Value>(random), b = random_value<Value>(random);
        store_unaligned(at[0] + i, a);
        store_unaligned(at[1] + i, b);
        expected.push_back(*reference(op, a, b));
      }
      kernel(at[0], at[1], at[target], bytes);
      for (std::size_t i = 0; i < bytes; i += sizeof(Value))
        got.push_back(load_unaligned<Value>(at[target] + i));
      ASSERT_TRUE(got == expected && at[target][bytes] == std::byte{0x5a}) << count << " elements";
    }
  }
}

template <class Value>
void expect_scalar_results(Element element) {
  for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
    for (int number = 0; number <= static_cast<int>(Operator::no_op); ++number) {
      SCOPED_TRACE(
          fmt::format("{}, operator {}, instruction set {}", traits_of(element).description, number, set));
      const auto op = static_cast<Operator>(number);
      const Kernel kernel = find_kernel(op, element, static_cast<InstructionSet>(set));
      ASSERT_EQ(kernel != nullptr, reference<Value>(op, 1, 1).has_value());
      if (kernel) expect_scalar_results<Value>(kernel, op);
    }
  }
}

TEST(Kernels, GiveTheScalarResultOnEveryInstructionSet) {
  expect_scalar_results<std::int8_t>(Element::int8);
  expect_scalar_results<std::int16_t>(Element::int16);
  expect_scalar_results<std::int32_t>(Element::int32);
  expect_scalar_results<std::int64_t>(Element::int64);
  expect_scalar_results<long>(Element::c_long);
  expect_scalar_results<std::uint8_t>(Element::uint8);
  expect_scalar_results<std::uint16_t>(Element::uint16);
  expect_scalar_results<std::uint32_t>(Element::uint32);
  expect_scalar_results<std::uint64_t>(Element::uint64);
  expect_scalar_results<unsigned long>(Element::c_unsigned_long);
  expect_scalar_results<float>(Element::float32);
  expect_scalar_results<double>(Element::float64);
  expect_scalar_results<long double>(Element::long_double);
}

template <class Value>
bool gives(Operator op, Element element, Value left, Value right, Value expected) {
  std::vector<Value> in(300, left), inout(300, right);
  Operation(op).apply(in.data(), inout.data(), 300, *Layout::of(element));
  return inout == std::vector(300, expected);
}

TEST(Kernels, CoverComplexLogicalAndFortranKinds) {
  using enum Element;
  EXPECT_TRUE(gives<std::complex<float>>(Operator::product, complex_float32, {1, 2}, {3, 4}, {-5, 10}));
  EXPECT_TRUE(gives<std::complex<double>>(Operator::sum, complex_float64, {1, 2}, {3, 4}, {4, 6}));
  EXPECT_TRUE(
      gives<std::complex<long double>>(Operator::product, complex_long_double, {0, 1}, {0, 1}, {-1, 0}));
  EXPECT_TRUE(
      (gives<std::array<Float128, 2>>(Operator::product, complex_float128, {1, 2}, {3, 4}, {-5, 10})));
  EXPECT_TRUE(gives<Float128>(Operator::sum, float128, 1, 0x1p-100, Float128{1} + 0x1p-100));
  EXPECT_TRUE(gives<std::uint16_t>(Operator::sum, float16, 0x3c00, 0x4000, 0x4200));  // 1 + 2
  EXPECT_TRUE(gives<Int128>(Operator::min, int128, -(Int128{1} << 100), 1, -(Int128{1} << 100)));
  EXPECT_TRUE(gives<int>(Operator::logical_and, logical32, -1, 1, 1));
  EXPECT_TRUE(gives<char>(Operator::bit_xor, byte, 5, 6, 3));
}

// A fused multiply-add would keep the 2^-60 or the 2^-26 that each product loses.
TEST(Kernels, RoundEachPartOfAComplexProduct) {
  using enum Element;
  constexpr double wide = 1 + 0x1p-30;
  constexpr float narrow = 1 + 0x1p-13F;
  EXPECT_TRUE(gives<std::complex<double>>(Operator::product, complex_float64, {wide, wide}, {wide, wide},
                                          {0, 2 + 0x1p-28}));
  EXPECT_TRUE(gives<std::complex<float>>(Operator::product, complex_float32, {narrow, narrow},
                                         {narrow, narrow}, {0, 2 + 0x1p-11F}));
}

TEST(Kernels, LocateTheLowestIndexAmongEquals) {
  using enum Element;
  EXPECT_TRUE((gives<std::pair<double, int>>(Operator::maxloc, double_int, {2, 7}, {1, 3}, {2, 7})));
  EXPECT_TRUE((gives<std::pair<short, int>>(Operator::minloc, short_int, {2, 1}, {-1, 3}, {-1, 3})));
  EXPECT_TRUE((gives<std::pair<long, int>>(Operator::minloc, long_int, {5, 1}, {5, 3}, {5, 1})));
  EXPECT_TRUE(
      (gives<std::pair<long double, int>>(Operator::maxloc, long_double_int, {5, 3}, {5, 1}, {5, 1})));
  EXPECT_TRUE((gives<std::pair<float, float>>(Operator::maxloc, float_float, {5, -3}, {5, -1}, {5, -3})));
}

TEST(Operation, SaysWhyItDoesNotFitADatatype) {
  const auto refuses = [](const char* text) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
  };
  const LayoutPtr real = Layout::of(Element::float64), integer = Layout::of(Element::int32);
  const std::array<Layout::Block, 2> members{{{0, 1, real.get()}, {8, 1, integer.get()}}};
  EXPECT_THAT([&] { Operation(Operator::bit_and).check(*real); },
              refuses("MPI_BAND is not defined on 64-bit reals"));
  EXPECT_THAT([&] { Operation(Operator::sum).check(*Layout::blocks(members)); }, refuses("one basic type"));
  EXPECT_THAT([&] { Operation(Operator::replace).check(*real); }, refuses("one-sided"));
}

// Reduces into each possible place, and expects `combine` of every packed byte with the gaps left alone.
void expect_bytewise(const Operation& operation, const ModelledType& type, Count count,
                     std::byte (*combine)(std::byte, std::byte)) {
  std::array items{Items(type, count, 1), Items(type, count, 2), Items(type, count, 3)};
  RC_PRE(!items[0].overlap());
  Items& out = items[pick(0, 2)];
  Items expected = out;
  for (const Count at : out.map.bytes()) expected.at(at) = combine(items[0].at(at), items[1].at(at));
  operation.apply(items[0].address(), items[1].address(), out.address(), count, *type.layout);
  RC_ASSERT(out.memory == expected.memory);
}

RC_GTEST_PROP(Operation, ReducesDerivedTypesOfOneElement, ()) {
  const ModelledType type = any_type(2, Element::int64);
  expect_bytewise(Operation(Operator::bit_xor), type, pick(0, 6000 / (type.layout->size() + 8)),
                  [](std::byte a, std::byte b) { return a ^ b; });
}

RC_GTEST_PROP(Operation, KeepsTheOperandOrderOfAProgramsFunction, ()) {
  ModelledType type = any_type(2);
  if (pick(0, 1)) {  // so far apart that the scratch space holds only a few items
    type = {Layout::resized(*type.layout, 0, 16000), {type.map.entries, {0}, {16000}}};
  }
  const std::vector<Count> bytes = type.map.bytes();
  const auto and_not = [](std::byte a, std::byte b) { return a & ~b; };
  const auto function = [&](const void* in, void* inout, Count count) {
    for (Count i = 0; i < count; ++i) {
      for (const Count at : bytes) {
        std::byte& right = *Layout::displaced(type.layout->item_at(inout, i), at);
        right = and_not(*Layout::displaced(type.layout->item_at(in, i), at), right);
      }
    }
  };
  expect_bytewise(Operation(function, false), type, pick(0, 8), and_not);
}

}  // namespace
}  // namespace plait
