#pragma once

#include <array>
#include <map>
#include <vector>

#include "collectives/scratch.hpp"
#include "io/coverage.hpp"
#include "io/exchange.hpp"

namespace plait::io {

// Reads or writes one rank's windows for all clients. While one window meets the disk, the data of another
// moves. It owns what the transfers use, so it must outlast `run`.
class Aggregator {
 public:
  explicit Aggregator(const Exchange& exchange) : exchange_(exchange) {}

  coll::Task run();

  friend coll::Call& call_of(Aggregator& aggregator) { return aggregator.exchange_.call; }

 private:
  struct Share {
    int rank;
    std::vector<Count> description;
    Region in_file;
  };

  struct Window {
    Placed place(const Region& region) const {
      return {Layout::displaced(memory.data(), -used.lower), region};
    }

    Bounds used;  // from the first byte that any rank wants to the last
    std::vector<Share> shares;
    Piece own;
    coll::Scratch memory;
  };

  coll::Task hear_first_notices();
  bool has_windows_left() const { return !notices_.empty() || own_next_.window != Notice::none; }
  coll::Task learn_next(Window& window);
  void take_description(Share& share, Bounds window);
  coll::Task read_windows();
  coll::Task write_windows();
  void read(const Window& window) const;
  void write(const Window& window);

  const Exchange& exchange_;
  std::vector<std::pair<int, Notice>> first_notices_;
  std::multimap<Count, std::pair<int, Count>> notices_;  // by window: a rank, and the words that it will send
  Piece own_next_;
  std::array<Window, 2> windows_;
  Coverage coverage_;
};

}  // namespace plait::io
