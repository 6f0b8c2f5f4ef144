#include "types/nested_cast.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "types/cast.h"
#include "types/nested_builder.h"
#include "types/nested_type.h"

namespace thetis {
namespace {

std::string TextOf(const Column& column, size_t row) {
  std::string text;
  AppendText(column, row, text);
  return text;
}

Conversion CastEntries(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit,
                       NestedFault* fault) {
  Entries from(in.type());
  from.Unpack(in.GetString(in_row));
  NestedBuilder builder(out.type(), fit, fault);
  for (size_t entry = 0; entry < from.size(); ++entry) {
    builder.AddEntry();
    for (size_t field = 0; field < from.fields().size(); ++field) {
      const Column& source = from[field];
      Column& target = builder[field];
      if (source.IsNull(entry)) {
        target.SetNull(entry);
        continue;
      }
      const bool descends = source.type().is_nested() && target.type().is_nested();
      Conversion result = descends ? CastEntries(source, entry, target, entry, fit, fault)
                                   : CastValue(source, entry, target, entry, fit);
      if (result != Conversion::kOk && fault != nullptr && !descends) {
        fault->cause = DescribeFailure(result, TextOf(source, entry), target.type());
      }
      result = builder.Settle(field, result);
      if (result != Conversion::kOk) return result;
    }
  }
  return builder.Finish(out, out_row);
}

}  // namespace

bool CanCastNested(const Type& from, const Type& to) {
  return HaveSameForm(from, to) &&
         std::ranges::equal(*from.fields, *to.fields, [](const auto& source, const auto& target) {
           return source.type == kUntyped || CanCast(source.type, target.type);
         });
}

Conversion CastNested(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit) {
  if (in.type() != out.type()) return CastEntries(in, in_row, out, out_row, fit, nullptr);
  out.SetString(out_row, in.GetString(in_row));
  return Conversion::kOk;
}

std::string DescribeNestedFailure(const Column& in, size_t in_row, const Type& to) {
  NestedFault fault{.cause = fmt::format("its type is {}", Excerpt(in.type().ToString()))};
  if (CanCastNested(in.type(), to)) {
    Column probe(to);
    CastEntries(in, in_row, probe, probe.AddRow(), Fit::kExact, &fault);
  }
  return fault.Describe(TextOf(in, in_row), to);
}

}  // namespace thetis
