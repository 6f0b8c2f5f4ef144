#include "load/json_format.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "load/json_decoder.h"

namespace thetis {
namespace {

std::vector<std::string> FieldNames(const LoadRequest& request, const JsonOptions& options) {
  if (options.paths.empty()) return KeyNames(request);
  std::vector<std::string> names = PositionalFieldNames(request);
  if (names.size() != options.paths.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "The number of paths in 'jsonpaths' ({}) differs from the number of columns ({}). Name "
         "one column for each path in the header 'columns'.",
         options.paths.size(), names.size());
  }
  return names;
}

}  // namespace

JsonFormat::JsonFormat(const LoadRequest& request, const JsonOptions& options)
    : framer_(options.framing),
      plan_(request, FieldNames(request, options)),
      mapping_(plan_, options.paths) {}

Matching JsonFormat::Decode(const ChunkSlice& slice, RowSink& out) const {
  return DecodeJsonRows(slice, plan_, mapping_, out);
}

std::string JsonFormat::Remark(const Matching& matching) const {
  if (mapping_.by_name) return matching.ignored_keys.Describe("Keys");
  IgnoredNames skipped;
  std::vector<std::string_view> unmatched;
  for (const auto& [name, column] : plan_.fields) {
    if (!column) {
      skipped.Add(name);
    } else if (!matching.found.empty() && !matching.found[*column]) {
      unmatched.push_back(name);
    }
  }
  if (unmatched.empty()) return skipped.Describe("Fields");
  return fmt::format("No row had the path in 'jsonpaths' for these columns: `{}`.",
                     absl::StrJoin(unmatched, "`, `"));
}

}  // namespace thetis
