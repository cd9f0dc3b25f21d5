#pragma once

#include <random>
#include <vector>

#include "tests/rma/sim_program.hpp"

namespace plait::rma {

// Random epochs and operations on one window, with the results that a naive model gives for them.
//
// Each rank's part of the window has some blocks of words. In each phase, each block has one use, which keeps
// the program correct and its results unique: all ranks read it, all add to it, or one rank does as it likes.
class RandomProgram {
 public:
  RandomProgram(int ranks, Flavor flavor, Count block_words, std::mt19937_64& random);

  // Throws at the first result that differs from the model's.
  void run(SimProcess& process);

 private:
  using Words = std::vector<std::int64_t>;

  enum class Epoch : std::uint8_t { fence, start, lock_all, unchecked_lock_all, locks };
  enum class Kind : std::uint8_t { put, get, accumulate, get_accumulate, compare_and_swap, flush, increment };
  enum class Spread : std::uint8_t { dense, strided, backwards, listed };

  struct Operation {
    Kind kind;
    int target;
    Count first = 0;
    Count count = 0;
    Spread spread = Spread::dense;
    bool has_strided_origin = false;
    bool has_request = false;
    Operator op = Operator::replace;
    Words operand{};
    Words expected{};  // empty if nothing is fetched, or if it depends on the order of ranks
  };
  struct Phase {
    Epoch epoch;
    std::vector<std::vector<Operation>> operations;  // by origin, in the order of their targets
    std::vector<Words> result;                       // by rank
  };
  class Runner;

  static std::vector<Count> words_of(const Operation& operation);
  Count pick(Count limit) { return Count(random_() % limit); }
  void add_phase();
  void use_block(Phase& phase, int target, Count block);
  void add(Phase& phase, int origin, Operation operation, Count block, bool is_alone);
  void apply_to_model(Operation& operation);

  const int ranks_;
  const Flavor flavor_;
  const Count block_words_;
  std::mt19937_64& random_;
  std::vector<Words> model_;
  std::vector<Phase> phases_;
  std::vector<Words> own_memory_;  // of created and dynamic windows
  std::vector<std::shared_ptr<Runner>> runners_{std::size_t(ranks_)};
};

}  // namespace plait::rma
