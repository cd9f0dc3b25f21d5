#pragma once

#include <cstdint>

#include "datatype/operation.hpp"

namespace plait {

// In rising order. The baseline has SSE2 on x86-64, NEON on AArch64 and VSX on POWER.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

InstructionSet best_instruction_set();

// Null if the operator is not defined on the element. Every instruction set gives the same result.
Kernel find_kernel(Operator op, Element element, InstructionSet instructions);

}  // namespace plait
