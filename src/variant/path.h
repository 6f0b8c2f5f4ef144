#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace thetis {

// Object keys from the root of a document. Empty for the root itself.
using Path = std::vector<std::string>;

// An encoded path is each key, with bytes 0 and 1 written as 1 1 and 1 2, followed by a 0. Encoded
// paths sort as their keys do, and a subtree is every path that starts with its root's bytes.
std::string EncodePath(std::span<const std::string> keys);
void AppendEncodedKey(std::string_view key, std::string& encoded_path);

// Removes the first key from a non-empty encoded path and returns it, in `scratch` if need be.
std::string_view TakeFirstKey(std::string_view& encoded_path, std::string& scratch);

// Visits the encoded paths of the objects that `path` lies in, but not the root.
template <typename Visitor>
void ForEachAncestor(std::string_view path, Visitor visit) {
  for (size_t end = path.find('\0') + 1; end < path.size(); end = path.find('\0', end) + 1) {
    visit(path.substr(0, end));
  }
}

}  // namespace thetis
