#include "datatype/kernels.hpp"

#include "datatype/float16.hpp"
#include "datatype/numbers.hpp"

namespace plait {
namespace {

template <Operator op, class Value>
[[gnu::always_inline]] inline Value combine(Value a, Value b) {
  using enum Operator;
  if constexpr (op == max) return a > b ? a : b;
  if constexpr (op == min) return a < b ? a : b;
  if constexpr (op == sum) return a + b;
  // Narrow integers would be promoted to int, whose overflow is undefined.
  if constexpr (op == product) return 1U * a * b;
  if constexpr (op == logical_and) return (a != 0) & (b != 0);
  if constexpr (op == logical_or) return (a | b) != 0;
  if constexpr (op == logical_xor) return (a != 0) ^ (b != 0);
  if constexpr (op == bit_and) return a & b;
  if constexpr (op == bit_or) return a | b;
  if constexpr (op == bit_xor) return a ^ b;
}

// The one loop, which the compiler vectorises for each instruction set that it is inlined into.
template <Operator op, class Value>
[[gnu::always_inline]] inline void combine_all(const std::byte* left, const std::byte* right, std::byte* out,
                                               std::size_t bytes) {
  const std::size_t count = bytes / sizeof(Value);
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = i * sizeof(Value);
    store_unaligned(out + at,
                    combine<op>(load_unaligned<Value>(left + at), load_unaligned<Value>(right + at)));
  }
}

struct Baseline {
  template <Operator op, class Value>
  static void reduce(const std::byte* left, const std::byte* right, std::byte* out, std::size_t bytes) {
    combine_all<op, Value>(left, right, out, bytes);
  }
};

#if defined(__x86_64__)
struct Avx2 {
  template <Operator op, class Value>
  [[gnu::target("avx2")]] static void reduce(const std::byte* left, const std::byte* right, std::byte* out,
                                             std::size_t bytes) {
    combine_all<op, Value>(left, right, out, bytes);
  }
};

struct Avx512 {
  template <Operator op, class Value>
  [[gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] static void reduce(const std::byte* left,
                                                                           const std::byte* right,
                                                                           std::byte* out,
                                                                           std::size_t bytes) {
    combine_all<op, Value>(left, right, out, bytes);
  }
};
#endif

// Baseline only: where it may, g++ 12 fuses these multiplications and additions whatever -ffp-contract says.
template <class Real>
void multiply_complex(const std::byte* left, const std::byte* right, std::byte* out, std::size_t bytes) {
  for (std::size_t re = 0, im = sizeof(Real); re < bytes; re += 2 * sizeof(Real), im += 2 * sizeof(Real)) {
    const auto a = load_unaligned<Real>(left + re), b = load_unaligned<Real>(left + im);
    const auto c = load_unaligned<Real>(right + re), d = load_unaligned<Real>(right + im);
    store_unaligned<Real>(out + re, a * c - b * d);
    store_unaligned<Real>(out + im, a * d + b * c);
  }
}

template <Operator op, class Value, class Index>
void locate(const std::byte* left, const std::byte* right, std::byte* out, std::size_t bytes) {
  constexpr std::size_t pair_bytes = sizeof(Value) + sizeof(Index);
  for (std::size_t at = 0; at < bytes; at += pair_bytes) {
    const auto a = load_unaligned<Value>(left + at), b = load_unaligned<Value>(right + at);
    const auto i = load_unaligned<Index>(left + at + sizeof a),
               j = load_unaligned<Index>(right + at + sizeof b);
    const bool left_wins = a == b ? i < j : op == Operator::maxloc ? a > b : a < b;
    std::memmove(out + at, (left_wins ? left : right) + at, pair_bytes);
  }
}

template <class Target>
Kernel bitwise_kernel(Operator op) {
  switch (op) {
    case Operator::bit_and:
      return Target::template reduce<Operator::bit_and, std::uint8_t>;
    case Operator::bit_or:
      return Target::template reduce<Operator::bit_or, std::uint8_t>;
    case Operator::bit_xor:
      return Target::template reduce<Operator::bit_xor, std::uint8_t>;
    default:
      return nullptr;
  }
}

template <class Target, class Unsigned>
Kernel logical_kernel(Operator op) {
  switch (op) {
    case Operator::logical_and:
      return Target::template reduce<Operator::logical_and, Unsigned>;
    case Operator::logical_or:
      return Target::template reduce<Operator::logical_or, Unsigned>;
    case Operator::logical_xor:
      return Target::template reduce<Operator::logical_xor, Unsigned>;
    default:
      return nullptr;
  }
}

// Signed sums and products are done unsigned, so that they wrap.
template <class Target, class Value, class Wrapping = Value>
Kernel arithmetic_kernel(Operator op) {
  switch (op) {
    case Operator::max:
      return Target::template reduce<Operator::max, Value>;
    case Operator::min:
      return Target::template reduce<Operator::min, Value>;
    case Operator::sum:
      return Target::template reduce<Operator::sum, Wrapping>;
    case Operator::product:
      return Target::template reduce<Operator::product, Wrapping>;
    default:
      return nullptr;
  }
}

template <class Target, class Integer, class Unsigned = Integer>
Kernel integer_kernel(Operator op) {
  if (const Kernel kernel = arithmetic_kernel<Target, Integer, Unsigned>(op)) return kernel;
  if (const Kernel kernel = logical_kernel<Target, Unsigned>(op)) return kernel;
  return bitwise_kernel<Target>(op);
}

template <class Target, class Real>
Kernel complex_kernel(Operator op) {
  if (op == Operator::sum) return Target::template reduce<Operator::sum, Real>;
  return op == Operator::product ? multiply_complex<Real> : nullptr;
}

template <class Value, class Index>
Kernel pair_kernel(Operator op) {
  if (op == Operator::maxloc) return locate<Operator::maxloc, Value, Index>;
  return op == Operator::minloc ? locate<Operator::minloc, Value, Index> : nullptr;
}

static_assert(sizeof(long) == 8);

template <class Target>
Kernel kernel_on(Operator op, Element element) {
  using enum Element;
  switch (element) {
    case byte:
      return bitwise_kernel<Target>(op);
    case wide_char:
      return nullptr;
    case int8:
      return integer_kernel<Target, std::int8_t, std::uint8_t>(op);
    case int16:
      return integer_kernel<Target, std::int16_t, std::uint16_t>(op);
    case int32:
      return integer_kernel<Target, std::int32_t, std::uint32_t>(op);
    case c_long:
    case int64:
      return integer_kernel<Target, std::int64_t, std::uint64_t>(op);
    case int128:
      return integer_kernel<Baseline, Int128, Uint128>(op);
    case uint8:
      return integer_kernel<Target, std::uint8_t>(op);
    case uint16:
      return integer_kernel<Target, std::uint16_t>(op);
    case uint32:
      return integer_kernel<Target, std::uint32_t>(op);
    case c_unsigned_long:
    case uint64:
      return integer_kernel<Target, std::uint64_t>(op);
    case logical8:
      return logical_kernel<Target, std::uint8_t>(op);
    case logical16:
      return logical_kernel<Target, std::uint16_t>(op);
    case logical32:
      return logical_kernel<Target, std::uint32_t>(op);
    case logical64:
      return logical_kernel<Target, std::uint64_t>(op);
    case logical128:
      return logical_kernel<Baseline, Uint128>(op);
    case float16:
      return arithmetic_kernel<Baseline, Float16>(op);
    case float32:
      return arithmetic_kernel<Target, float>(op);
    case float64:
      return arithmetic_kernel<Target, double>(op);
    case float128:
      return arithmetic_kernel<Baseline, Float128>(op);
    case long_double:
      return arithmetic_kernel<Baseline, long double>(op);
    case complex_float16:
      return complex_kernel<Baseline, Float16>(op);
    case complex_float32:
      return complex_kernel<Target, float>(op);
    case complex_float64:
      return complex_kernel<Target, double>(op);
    case complex_float128:
      return complex_kernel<Baseline, Float128>(op);
    case complex_long_double:
      return complex_kernel<Baseline, long double>(op);
    case short_int:
      return pair_kernel<short, int>(op);
    case int_int:
      return pair_kernel<int, int>(op);
    case long_int:
      return pair_kernel<long, int>(op);
    case float_int:
      return pair_kernel<float, int>(op);
    case double_int:
      return pair_kernel<double, int>(op);
    case long_double_int:
      return pair_kernel<long double, int>(op);
    case float_float:
      return pair_kernel<float, float>(op);
    case double_double:
      return pair_kernel<double, double>(op);
  }
  return nullptr;
}

}  // namespace

#if defined(__x86_64__)

InstructionSet best_instruction_set() {
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    return InstructionSet::avx512;
  return __builtin_cpu_supports("avx2") ? InstructionSet::avx2 : InstructionSet::baseline;
}

Kernel find_kernel(Operator op, Element element, InstructionSet instructions) {
  if (instructions == InstructionSet::avx512) return kernel_on<Avx512>(op, element);
  if (instructions == InstructionSet::avx2) return kernel_on<Avx2>(op, element);
  return kernel_on<Baseline>(op, element);
}

#else

InstructionSet best_instruction_set() { return InstructionSet::baseline; }

Kernel find_kernel(Operator op, Element element, InstructionSet) { return kernel_on<Baseline>(op, element); }

#endif

}  // namespace plait
