#pragma once

#include <cstdint>
#include <string>

namespace plait {

enum class OutputTag : std::uint8_t {
  none,
  open_mpi,  // [1,3]<stdout>:
  hydra,     // [3]
};

// Where the ranks' output goes, and how it is marked.
struct OutputRequest {
  OutputTag tag = OutputTag::none;
  std::string folder;  // --output-filename: a copy goes to FOLDER/1/rank.N/{stdout,stderr}
};

}  // namespace plait
