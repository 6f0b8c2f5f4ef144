#include "table/update_rule.h"

#include <algorithm>

namespace thetis {

UpdateRule::UpdateRule(const TableSchema& now, const TableSchema& written,
                       const WriteOptions& options)
    : options_(options) {
  if (options.update == WriteOptions::Update::kWholeRows) return;
  for (size_t index = 0; index < now.columns.size(); ++index) {
    const ColumnSchema& column = now.columns[index];
    const auto is_same = [&](const ColumnSchema& old) { return column.Continues(old.id); };
    const size_t source =
        &now == &written ? index
                         : std::ranges::find_if(written.columns, is_same) - written.columns.begin();
    if (source == written.columns.size()) {
      sources_.push_back(kNever);
    } else if (index < now.key_count || index == now.delete_sign_column ||
               written.columns[source].updates_to_now) {
      sources_.push_back(kAlways);
    } else if (options.update == WriteOptions::Update::kFixedColumns) {
      sources_.push_back(ColumnSetContains(options.given_columns, source) ? kAlways : kNever);
    } else {
      sources_.push_back(source);
    }
  }
}

}  // namespace thetis
