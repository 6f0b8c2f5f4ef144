#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "catalog/schema.h"
#include "load/csv_dialect.h"
#include "load/csv_splitter.h"
#include "load/load_plan.h"

// Why a CSV row fails, with the header that is likeliest to mend it. A Describe function gives a
// whole cause, and an Advise function what to add to one, which may be nothing.
namespace thetis {

inline constexpr std::string_view kNotUtf8 =
    "the text is not valid UTF-8; convert the body, for example with iconv";

std::string DescribeFieldCount(std::string_view row, size_t found, size_t expected,
                               const CsvDialect& dialect);
std::string DescribeStrayQuote(std::string_view row, const CsvDialect& dialect);
std::string DescribeUnmatchedNames(std::string_view row, const TableSchema& schema,
                                   const CsvDialect& dialect);

std::string AdviseOnLineEnd(std::string_view row, const CsvDialect& dialect);
// For a field that is not a value of `type`.
std::string AdviseOnValue(const CsvField& field, const Type& type, const LoadPlan& plan,
                          const CsvDialect& dialect);

}  // namespace thetis
