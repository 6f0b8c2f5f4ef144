#include "load/field_mapping.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace thetis {
namespace {

struct Source {
  size_t column;
  Path path;
};

std::vector<Source> FindSources(const LoadPlan& plan, std::span<const Path> paths) {
  std::vector<Source> sources;
  sources.reserve(plan.fields.size());
  for (size_t i = 0; i < plan.fields.size(); ++i) {
    const auto& [name, column] = plan.fields[i];
    if (column) {
      sources.emplace_back(*column, paths.empty() ? Path{absl::AsciiStrToLower(name)} : paths[i]);
    }
  }
  return sources;
}

// Whether a column of this pass reads `path` or something around it.
bool Covers(const FieldMapping& mapping, size_t node, const Path& path) {
  for (const std::string& key : path) {
    const auto child = mapping.nodes[node].children.find(key);
    if (child == mapping.nodes[node].children.end()) break;
    node = child->second;
  }
  return mapping.nodes[node].is_leaf;
}

void AddToPass(FieldMapping& mapping, size_t node, const Source& source) {
  for (const std::string& key : source.path) {
    FieldMapping::Node& parent = mapping.nodes[node];
    parent.columns.push_back(source.column);
    parent.first_bytes.set('\\').set(static_cast<uint8_t>(key.empty() ? '"' : key.front()));
    node = parent.children.try_emplace(key, mapping.nodes.size()).first->second;
    if (node == mapping.nodes.size()) mapping.nodes.emplace_back();
  }
  mapping.nodes[node].is_leaf = true;
  mapping.nodes[node].columns.push_back(source.column);
}

}  // namespace

FieldMapping::FieldMapping(const LoadPlan& plan, std::span<const Path> paths)
    : by_name(paths.empty()) {
  std::vector<Source> sources = FindSources(plan, paths);
  // With short paths first, a new path can only lie within one that is already placed.
  std::ranges::stable_sort(sources, {}, [](const Source& source) { return source.path.size(); });
  for (const Source& source : sources) {
    auto pass = std::ranges::find_if_not(
        passes, [&](size_t root) { return Covers(*this, root, source.path); });
    if (pass == passes.end()) {
      pass = passes.insert(pass, nodes.size());
      nodes.emplace_back();
    }
    AddToPass(*this, *pass, source);
  }
}

}  // namespace thetis
