#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace meshjury {

/// A union-find structure. The root of each set is its lowest item.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::uint32_t find_root(std::uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void merge_sets(std::uint32_t a, std::uint32_t b) {
    a = find_root(a);
    b = find_root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace meshjury
