#include "datatype/operation.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.hpp"
#include "datatype/kernels.hpp"

namespace plait {
namespace {

constexpr std::array<std::string_view, 14> operator_names{
    "MPI_MAX",  "MPI_MIN", "MPI_SUM",  "MPI_PROD",   "MPI_LAND",   "MPI_LOR",     "MPI_LXOR",
    "MPI_BAND", "MPI_BOR", "MPI_BXOR", "MPI_MAXLOC", "MPI_MINLOC", "MPI_REPLACE", "MPI_NO_OP"};

[[noreturn, gnu::cold]] void refuse_operator(Operator op, const Layout& layout) {
  const std::string_view name = Operation(op).name();
  if (op >= Operator::replace) fail(ErrorClass::op, "{} is for one-sided calls, not for reductions", name);
  if (!layout.element())
    fail(ErrorClass::op, "{} needs a datatype made of one basic type; write an operation with MPI_Op_create",
         name);
  fail(ErrorClass::op, "{} is not defined on {}", name, traits_of(*layout.element()).description);
}

[[gnu::cold, gnu::noinline]] auto find_fastest_kernels() {
  std::array<std::array<Kernel, element_kinds>, operator_names.size()> table{};
  for (std::size_t i = 0; i < table.size(); ++i)
    for (std::size_t j = 0; j < element_kinds; ++j)
      table[i][j] = find_kernel(static_cast<Operator>(i), static_cast<Element>(j), best_instruction_set());
  return table;
}

// Small reductions look their kernel up on every call.
Kernel fastest_kernel(Operator op, Element element) {
  static const auto kernels = find_fastest_kernels();
  return kernels[static_cast<std::size_t>(op)][static_cast<std::size_t>(element)];
}

void reduce_in_pieces(Kernel kernel, const Buffer& left, const Buffer& right, const Buffer& out) {
  alignas(64) std::array<std::byte, 4096> packed_left;
  alignas(64) std::array<std::byte, 4096> packed_right;
  const std::size_t most = packed_left.size() - packed_left.size() % traits_of(*out.layout->element()).bytes;
  for (std::size_t done = 0; done < out.bytes; done += most) {
    const std::size_t bytes = std::min(most, out.bytes - done);
    pack(left, done, {packed_left.data(), bytes});
    pack(right, done, {packed_right.data(), bytes});
    kernel(packed_left.data(), packed_right.data(), packed_right.data(), bytes);
    unpack({packed_right.data(), bytes}, out, done);
  }
}

void copy_items(const void* from, void* to, Count count, const Layout& layout) {
  const Buffer source = layout.buffer(from, count);
  copy(source, layout.buffer(to, count), source.bytes);
}

}  // namespace

Kernel kernel_of(Operator op, Element element) {
  const Kernel found = fastest_kernel(op, element);
  if (found == nullptr) [[unlikely]]
    refuse_operator(op, *Layout::of(element));
  return found;
}

std::string_view Operation::name() const {
  return function_ ? "a user operation" : operator_names[static_cast<std::size_t>(operator_)];
}

void Operation::check(const Layout& layout) const { kernel(layout); }

Kernel Operation::kernel(const Layout& layout) const {
  if (function_) return nullptr;
  if (const std::optional<Element> element = layout.element()) {
    if (const Kernel found = fastest_kernel(operator_, *element)) return found;
  }
  if (layout.size() > 0 || operator_ >= Operator::replace) refuse_operator(operator_, layout);
  return [](const std::byte*, const std::byte*, std::byte*, std::size_t) {
  };  // there are no elements to object to
}

void Operation::apply(const void* left, const void* right, void* out, Count count,
                      const Layout& layout) const {
  if (function_) return call_function(left, right, out, count, layout);
  const Buffer a = layout.buffer(left, count);
  const Buffer b = layout.buffer(right, count);
  const Buffer result = layout.buffer(out, count);
  if (result.is_dense())
    kernel(layout)(a.base, b.base, result.base, result.bytes);
  else
    reduce_in_pieces(kernel(layout), a, b, result);
}

// The program's function overwrites its right operand.
void Operation::call_function(const void* left, const void* right, void* out, Count count,
                              const Layout& layout) const {
  if (count == 0) return;
  if (out != left) {
    copy_items(right, out, count, layout);
    return function_(left, out, count);
  }
  constexpr Count scratch_bytes = 64 * 1024;
  constexpr Count alignment = alignof(std::max_align_t);
  const Count most =
      std::clamp<Count>(scratch_bytes / std::max<Count>(std::abs(layout.extent()), 1), 1, count);
  const Bounds footprint = layout.footprint(most);
  const Count lower = footprint.lower & -alignment;
  const auto space = std::make_unique_for_overwrite<std::byte[]>(footprint.upper - lower);
  std::byte* scratch = Layout::displaced(space.get(), -lower);
  for (Count done = 0; done < count; done += most) {
    const Count items = std::min(most, count - done);
    copy_items(layout.item_at(right, done), scratch, items, layout);
    function_(layout.item_at(left, done), scratch, items);
    copy_items(scratch, layout.item_at(out, done), items, layout);
  }
}

}  // namespace plait
