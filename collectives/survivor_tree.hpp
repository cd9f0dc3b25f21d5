#pragma once

#include <algorithm>
#include <vector>

#include "comm/group.hpp"

namespace plait::coll {

// A tree over the places from 0 to size - 1, with the failed ones left out. Members that know of different
// failures see different trees, but a parent stays a parent for as long as it lives.
class SurvivorTree {
 public:
  SurvivorTree(int size, std::vector<int> failed) : size_(size), failed_(std::move(failed)) {
    std::ranges::sort(failed_);
  }

  // The nearest ancestor that lives, or else the root. For the root itself, no_rank.
  int parent_of(int place) const {
    for (int ancestor = place; ancestor != 0;) {
      ancestor = (ancestor - 1) / fan;
      if (!has_failed(ancestor)) return ancestor;
    }
    return place != root() ? root() : no_rank;
  }

  std::vector<int> children_of(int place) const {
    std::vector<int> children;
    for (std::vector<int> open{place == root() ? 0 : place}; !open.empty();) {
      const int node = open.back();
      open.pop_back();
      if (node != place && !has_failed(node)) {
        children.push_back(node);
        continue;
      }
      for (int below = fan * node + 1; below <= fan * node + fan && below < size_; ++below)
        open.push_back(below);
    }
    return children;
  }

 private:
  static constexpr int fan = 4;

  bool has_failed(int place) const { return std::ranges::binary_search(failed_, place); }
  int root() const {
    int lowest = 0;
    while (has_failed(lowest)) ++lowest;
    return lowest;
  }

  int size_;
  std::vector<int> failed_;
};

}  // namespace plait::coll
