#pragma once

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "variant/path_table.h"
#include "variant/shredded_documents.h"
#include "variant/variant_builder.h"
#include "variant/variant_view.h"

namespace thetis {

// The most members that one document's objects may have, outside its arrays.
inline constexpr size_t kMaxDocumentMembers = 1'000'000;

// Splits documents into (path, leaf) entries, a row at a time. Arguments are copied. Of a repeated
// key the last wins.
class DocumentShredder {
 public:
  DocumentShredder() : table_(documents_.paths) {}
  DocumentShredder(const DocumentShredder&) = delete;
  DocumentShredder& operator=(const DocumentShredder&) = delete;

  // Consumes and fully validates `value`, which lies within `depth` objects or arrays of its
  // document. Throws JsonError, and then has added nothing.
  void AddJson(simdjson::ondemand::value value, size_t depth);
  void AddEncoded(std::string_view encoded);
  // Adds SQL NULL.
  void AddNull() { documents_.rows.push_back({}); }

  // The rows so far, without their paths' uses.
  const ShreddedDocuments& added() const { return documents_; }
  size_t row_count() const { return documents_.rows.size(); }
  void Truncate(size_t rows) { documents_.rows.resize(std::min(rows, row_count())); }
  size_t memory_bytes() const { return documents_.memory_bytes() + table_.memory_bytes(); }

  // Ends the shredder's use.
  ShreddedDocuments Finish();

 private:
  // A document is first listed in preorder, with no lookups; then all its paths are found at once.
  struct Member {
    PathStep step;
    int64_t word;
    uint32_t parent;  // In members_.
    uint32_t path;
    LeafTag tag;
  };

  // Tags of members that make no entry.
  static constexpr LeafTag kObjectTag = 0xFE;
  static constexpr LeafTag kOverriddenTag = 0xFF;

  void BeginDocument();
  Member& AddMember(uint32_t parent, const PathStep& step, const char* position);
  PathStep StepFor(std::string_view key, uint64_t parent_hash);
  void SetLeaf(const Leaf& leaf);
  void EndObject(uint32_t member);
  void ListJson(simdjson::ondemand::value& value, size_t depth, size_t path_bytes);
  void ListJsonObject(simdjson::ondemand::value& value, size_t depth, size_t path_bytes);
  void ListWholeJson(simdjson::ondemand::value& value, size_t depth);
  void ListEncoded(const VariantView& value, size_t path_bytes);
  void Override(uint32_t member);
  void EndDocument();

  ShreddedDocuments documents_;
  PathTable table_;
  uint64_t root_hash_ = PathTable::RootHash();
  // How many members earlier documents had, so that a path's last_seen tells if it is in this one.
  uint32_t members_seen_ = 0;

  Buffer<Member> members_;
  size_t object_count_ = 0;
  size_t leaf_bytes_ = 0;
  Arena keys_;
  std::string scratch_;
  VariantBuilder builder_;
};

}  // namespace thetis
