#include "query/kernels/number_kernels.h"

#include <absl/strings/ascii.h>

#include <boost/multiprecision/cpp_int.hpp>

#include "query/kernels/overflow.h"
#include "types/cast.h"
#include "types/number.h"
#include "types/store.h"

namespace thetis::query {
namespace {

// Holds any product of two decimals, and any dividend once it is scaled.
using Wide = boost::multiprecision::int512_t;

Wide WidePowerOfTen(int exponent) { return boost::multiprecision::pow(Wide(10), exponent); }

void Store(std::string_view operation, const Wide& unscaled, Column& out, size_t row) {
  if (boost::multiprecision::abs(unscaled) >= PowerOfTen(out.type().precision)) {
    FailOverflow(operation, absl::AsciiStrToUpper(out.type().ToString()));
  }
  StoreUnscaled(out, row, static_cast<Int128>(unscaled));
}

void Cast(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    if (CastValue(batch.arguments[0], row, batch.result, row, Fit::kCast) != Conversion::kOk) {
      batch.result.SetNull(row);
    }
  }
}

void CheckedCast(const KernelBatch& batch) {
  const Column& input = batch.arguments[0];
  // A cast would make NULL of a bad element, and succeed.
  const Fit fit = batch.result.type().is_nested() ? Fit::kExact : Fit::kCast;
  for (const uint32_t row : batch.rows) {
    const Conversion result = CastValue(input, row, batch.result, row, fit);
    if (result == Conversion::kOk) continue;
    std::string text;
    AppendText(input, row, text);
    if (!absl::StripAsciiWhitespace(text).empty()) {
      Fail(ErrorCode::kBadValue, "{}; to take NULL instead, use TRY_CAST.",
           DescribeFailure(result, text, batch.result.type()));
    }
    batch.result.SetNull(row);
  }
}

void Multiply(const KernelBatch& batch) {
  const Column& left = batch.arguments[0];
  const Column& right = batch.arguments[1];
  const Wide unit =
      WidePowerOfTen(left.type().scale + right.type().scale - batch.result.type().scale);
  const Wide half = unit / 2;
  for (const uint32_t row : batch.rows) {
    const Wide product = Wide(LoadUnscaled(left, row)) * LoadUnscaled(right, row);
    Store("a multiplication", (product < 0 ? product - half : product + half) / unit, batch.result,
          row);
  }
}

void Divide(const KernelBatch& batch) {
  const Column& left = batch.arguments[0];
  const Column& right = batch.arguments[1];
  const Wide factor =
      WidePowerOfTen(batch.result.type().scale + right.type().scale - left.type().scale);
  for (const uint32_t row : batch.rows) {
    const Int128 divisor = LoadUnscaled(right, row);
    if (divisor == 0) {
      batch.result.SetNull(row);
    } else {
      Store("a division", factor * LoadUnscaled(left, row) / divisor, batch.result, row);
    }
  }
}

void CheckPrecision(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    Store("a sum", LoadUnscaled(batch.arguments[0], row), batch.result, row);
  }
}

}  // namespace

const Kernel kCast{"cast", Cast};
const Kernel kCheckedCast{"cast", CheckedCast};
const Kernel kMultiplyDecimals{"multiply", Multiply};
const Kernel kDivideDecimals{"divide", Divide};
const Kernel kCheckPrecision{"check_precision", CheckPrecision};

}  // namespace thetis::query
