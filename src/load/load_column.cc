#include "load/load_column.h"

#include <algorithm>

#include "base/error.h"
#include "variant/value_text.h"

namespace thetis {

void LoadColumn::AddDefaults(size_t rows, Column& out) const {
  if (rows == 0) return;
  const size_t first = out.size();
  out.Resize(first + rows);
  if (!default_text) {
    for (size_t row = first; row < out.size(); ++row) out.SetNull(row);
    return;
  }
  const Conversion result = ParseValue(out, first, *default_text, Fit::kExact);
  if (result != Conversion::kOk) {
    Fail(ErrorCode::kBadValue, "The default of column `{}` cannot be stored: {}.", name,
         DescribeBadValue(result, *default_text, type));
  }
  VisitPhysical(out.physical(), [&]<typename T>(std::type_identity<T>) {
    std::ranges::fill(out.values<T>().subspan(first + 1), out.values<T>()[first]);
  });
}

}  // namespace thetis
