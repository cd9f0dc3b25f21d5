// What a Fortran library tells its C library about a call of mpi_f08. The two are always of one build.
#pragma once

#include <array>
#include <cstdint>

#include "base/function_ref.hpp"

namespace plait::fortran {

// A call's arguments as Fortran passes them: addresses, and last the length of a string.
using Arguments = std::array<void*, 14>;

// An index into them.
using Position = std::int8_t;
inline constexpr Position absent = -1;

// An integer argument, or an array of them.
struct Numbers {
  Position at = absent;
  bool is_wide = false;
  bool is_array = false;
};

// The head of functions.txt explains these two.
enum class Blocks : std::uint8_t { one, peers, sources, destinations, group, share };
enum class Users : std::uint8_t { all, root, leaves };

// With no counts it has one item, and with no datatypes its items are bytes. With neither, only its address
// matters.
struct BufferPlan {
  bool has_data() const { return counts.at != absent || datatypes.at != absent; }

  Position at = absent;
  Numbers counts;
  Numbers displacements;
  Numbers datatypes;
  Blocks blocks = Blocks::one;
  Users users = Users::all;
  bool is_written = false;
};

// What ends the use of the buffers. Only a collective's request counts as persistent.
enum class Ending : std::uint8_t { on_return, request, persistent_request, later_call };

inline constexpr int most_buffers = 3;

// The generator makes one for each function with a buffer.
struct CallPlan {
  const char* function;  // as in "PMPI_Send"
  Ending ending;
  bool copies_sections;
  Position comm = absent;
  Position win = absent;
  Position file = absent;
  Position session = absent;
  Position op = absent;
  Position request = absent;
  Position string = absent;
  Position root = absent;
  Position partitions = absent;
  Position ierror;
  int buffer_count;
  BufferPlan buffers[most_buffers];
  void (*tool)() = nullptr;  // a profiling tool's own specific procedure
};

// Where the elements of an array lie, counted from its first.
struct Section {
  static constexpr int most_dimensions = 15;
  struct Dimension {
    std::int64_t extent;  // -1 for the last of an assumed size
    std::int64_t stride;  // in bytes
  };

  bool is_contiguous() const {
    std::int64_t dense_stride = element_bytes;
    bool has_gaps = false;
    for (int i = 0; i < rank; ++i) {
      if (dimensions[i].extent <= 0) return true;
      has_gaps |= dimensions[i].extent > 1 && dimensions[i].stride != dense_stride;
      dense_stride *= dimensions[i].extent;
    }
    return !has_gaps || element_bytes == 0;
  }

  std::int64_t element_bytes;
  int rank;
  Dimension dimensions[most_dimensions];
};

#pragma GCC visibility push(default)
extern "C" {

// Changes the arguments so that they suit C, and makes the call. Each buffer has an entry in `sections`, and
// its first element's address or C's sentinel in `arguments`. Returns the error code.
int plait_fortran_call_on_sections(const CallPlan& plan, Arguments& arguments, const Section* sections,
                                   FunctionRef<int> call);

[[noreturn]] void plait_fortran_end_job(const char* function, const char* cause);
}
#pragma GCC visibility pop

}  // namespace plait::fortran
