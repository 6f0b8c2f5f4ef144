#pragma once

#include <absl/container/flat_hash_map.h>

#include <bitset>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "load/load_plan.h"

namespace thetis {

// Where in a JSON row each of a plan's columns finds its value.
//
// A parser reads each value once, so a row takes another pass whenever one column's path lies
// within another's, as with `$` and `$.id`. A pass is a tree of keys with columns at its leaves.
struct FieldMapping {
  struct Node {
    bool is_leaf = false;
    // The columns at or below this node.
    std::vector<size_t> columns;
    // Indexes into `nodes`, by key. Keys are in lower case if `by_name`.
    absl::flat_hash_map<std::string, size_t> children;
    // The bytes that can follow the opening quote of a child's key, unless `by_name`.
    std::bitset<256> first_bytes;
  };

  // `paths` has one for each of the plan's fields, or none.
  FieldMapping(const LoadPlan& plan, std::span<const Path> paths);

  // Whether keys are matched to the columns' names, rather than given by `jsonpaths`.
  bool by_name = true;
  std::vector<Node> nodes;
  // The root node of each pass.
  std::vector<size_t> passes;
};

}  // namespace thetis
