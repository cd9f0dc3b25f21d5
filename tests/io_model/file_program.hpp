#pragma once

#include <random>

#include "tests/io_model/sim_file.hpp"

namespace plait::io {

// Random reads and writes through random views, and a model of the file that lists every byte. What a step
// writes depends on the address alone, so ranks may overlap.
class FileProgram {
 public:
  // What one rank has seen.
  struct Report {
    std::vector<ErrorClass> write_errors;
    ErrorClass close_error{};
    bool has_any_error = false;
  };

  // `scale` stretches the blocks of its datatypes.
  FileProgram(int ranks, int steps, Count scale, std::mt19937_64& random);

  // Notes errors and goes on, unless the open fails. Throws if data is wrong.
  void run(rma::SimProcess& process, SimDisk& disk);

  std::vector<Report> reports;

 private:
  // A layout, with the address of each of its bytes.
  struct Type {
    void append(const Type& item, Count displacement, Count length);

    LayoutPtr layout;
    std::vector<Count> addresses;
  };

  struct Part {
    Type filetype;
    Count displacement;
    Count offset;
    Type memory_type;
    Count count;
    Hints hints;
    bool converts;
  };

  struct Step {
    AccessForm form;
    bool blocks;
    bool is_atomic;
    std::vector<Part> parts;
  };

  Count pick(Count low, Count high) { return low + Count(random_() % (high - low + 1)); }
  Type random_type(int depth);
  Hints random_hints();
  Part random_part();
  Part interleaved_part(int rank, Count block, Count blocks);
  Step random_step();

  static std::vector<Count> file_addresses(const Part& part);
  void take_step(int number, int rank, SimFile& file, const SimDisk& disk);
  void check_nothing_else_changed(int number, const SimDisk& disk);

  int ranks_;
  Count scale_;
  std::mt19937_64& random_;
  std::vector<Step> steps_;
  std::vector<std::byte> before_step_;
};

}  // namespace plait::io
