#pragma once

#include <simdjson.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "variant/member_list.h"
#include "variant/path_table.h"
#include "variant/shredded_documents.h"

namespace thetis {

// Splits documents into (path, leaf) entries, a row at a time. Arguments are copied. Of a repeated
// key the last wins.
class DocumentShredder {
 public:
  DocumentShredder() : table_(documents_.paths), list_(documents_.leaf_arena, table_) {}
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
  void AddListed();

  ShreddedDocuments documents_;
  PathTable table_;
  // A document is first listed, with no lookups; then all its paths are found at once.
  MemberList list_;
  // How many members earlier documents had, so that a path's last_seen tells if it is in this one.
  uint32_t members_seen_ = 0;
};

}  // namespace thetis
