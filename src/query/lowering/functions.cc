#include "query/lowering/functions.h"

#include <algorithm>
#include <array>

#include "query/kernels/address_kernels.h"
#include "query/kernels/json_kernels.h"
#include "query/kernels/text_kernels.h"
#include "query/kernels/time_kernels.h"
#include "query/kernels/variant_kernels.h"
#include "query/lowering/coercion.h"
#include "query/lowering/function_rules.h"
#include "query/lowering/json_rules.h"
#include "query/lowering/nested_rules.h"
#include "query/lowering/sketch_functions.h"

namespace thetis::query {
namespace {

using namespace rules;
using C = const Call&;

constexpr size_t kAny = Function::kAny;
constexpr auto kAggregate = Function::Kind::kAggregate;
constexpr auto kWindow = Function::Kind::kWindow;

Term Apply(C call, const Kernel& kernel, const Type& argument, const Type& result) {
  return KernelCall(kernel, TermList(Cast(call[0], argument)), result);
}

Term TryParse(C call, const Type& type) { return Cast(Cast(call[0], kString), type); }
Term Ipv4Number(Term address) { return {CastNode(std::move(address.node), kBigInt), kBigInt}; }
Term IsAddressInRange(C call) {
  return KernelCall(kIsAddressInRange, TermList(Cast(call[0], kString), Cast(call[1], kString)),
                    kBoolean);
}

Term CurrentDate(C call) { return Cast(Now(call), kDate); }
Term CurrentUser(C call) { return StringTerm(call.context.session().current_user()); }
Term ConnectionId(C call) {
  return BigIntTerm(static_cast<int64_t>(call.context.session().connection_id()));
}

// In the order of their names.
constexpr auto kFunctions = std::to_array<Function>({
    {"abs", 1, 1, Abs},
    {"any_value", 1, 1, [](C c) { return Pick(c, "any_value"); }, kAggregate},
    {"array", 0, kAny, Array},
    {"array_contains", 2, 2, ArrayContains},
    {"array_size", 1, 1, Size},
    {"avg", 1, 1, Avg, kAggregate},
    {"cardinality", 1, 1, Size},
    {"ceil", 1, 1, [](C c) { return RoundToWhole(c, "ceil"); }},
    {"ceiling", 1, 1, [](C c) { return RoundToWhole(c, "ceil"); }},
    {"char_length", 1, 1, [](C c) { return OfText(c, "length", kInt); }},
    {"coalesce", 1, kAny, [](C c) { return Coalesce(c.All()); }},
    {"concat", 1, kAny, Concat},
    {"connection_id", 0, 0, ConnectionId},
    {"count", 0, 1, Count, kAggregate},
    {"cume_dist", 0, 0, [](C c) { return c.fold("cume_dist", {}, kDouble); }, kWindow},
    {"curdate", 0, 0, CurrentDate},
    {"current_date", 0, 0, CurrentDate},
    {"current_timestamp", 0, 1, Now},
    {"current_user", 0, 0, CurrentUser},
    {"database", 0, 0, Database},
    {"date", 1, 1, [](C c) { return Cast(c[0], kDate); }},
    {"date_add", 2, 2, [](C c) { return DateAdd(c, false); }},
    {"date_sub", 2, 2, [](C c) { return DateAdd(c, true); }},
    {"date_trunc", 2, 2, DateTrunc},
    {"day", 1, 1, [](C c) { return DatePart(c, "day", kTinyInt); }},
    {"dense_rank", 0, 0, [](C c) { return c.fold("dense_rank", {}, kBigInt); }, kWindow},
    {"element_at", 2, 2, [](C c) { return Subscript(c[0], c[1]); }},
    {"first_value", 1, 1, [](C c) { return Pick(c, "first_value"); }, kWindow},
    {"floor", 1, 1, [](C c) { return RoundToWhole(c, "floor"); }},
    {"get_json_bigint", 2, 2, [](C c) { return JsonExtract(c, kBigInt); }},
    {"get_json_double", 2, 2, [](C c) { return JsonExtract(c, kDouble); }},
    {"get_json_int", 2, 2, [](C c) { return JsonExtract(c, kInt); }},
    {"get_json_string", 2, 2, [](C c) { return JsonExtract(c, kString); }},
    {"group_concat", 1, 2, GroupConcat, kAggregate},
    {"hour", 1, 1, [](C c) { return DatePart(c, "hour", kTinyInt); }},
    {"if", 3, 3, If},
    {"ifnull", 2, 2, [](C c) { return Coalesce(c.All()); }},
    {"ipv4_num_to_string", 1, 1,
     [](C c) { return Apply(c, kIpv4TextOfNumber, kLargeInt, kString); }},
    {"ipv4_string_to_num", 1, 1,
     [](C c) { return Ipv4Number(Apply(c, kParseAddress, kString, kIpv4)); }},
    {"ipv4_string_to_num_or_null", 1, 1, [](C c) { return Ipv4Number(TryParse(c, kIpv4)); }},
    {"is_ip_address_in_range", 2, 2, IsAddressInRange},
    {"is_ipv4_string", 1, 1, [](C c) { return Apply(c, kIsIpv4Text, kString, kBoolean); }},
    {"is_ipv6_string", 1, 1, [](C c) { return Apply(c, kIsIpv6Text, kString, kBoolean); }},
    {"json_exists_path", 2, 2, JsonExistsPath},
    {"json_extract", 2, kAny, [](C c) { return JsonExtract(c, kJson); }},
    {"json_extract_bigint", 2, 2, [](C c) { return JsonExtract(c, kBigInt); }},
    {"json_extract_bool", 2, 2, [](C c) { return JsonExtract(c, kBoolean); }},
    {"json_extract_double", 2, 2, [](C c) { return JsonExtract(c, kDouble); }},
    {"json_extract_int", 2, 2, [](C c) { return JsonExtract(c, kInt); }},
    {"json_extract_isnull", 2, 2, JsonIsNull},
    {"json_extract_largeint", 2, 2, [](C c) { return JsonExtract(c, kLargeInt); }},
    {"json_extract_string", 2, 2, [](C c) { return JsonExtract(c, kString); }},
    {"json_parse", 1, 1, [](C c) { return Apply(c, kJsonParse, kString, kJson); }},
    {"json_parse_error_to_null", 1, 1, [](C c) { return TryParse(c, kJson); }},
    {"json_type", 1, 2, JsonType},
    {"json_valid", 1, 1, JsonValid},
    {"lag", 1, 3, Neighbour, kWindow},
    {"last_value", 1, 1, [](C c) { return Pick(c, "last_value"); }, kWindow},
    {"lead", 1, 3, Neighbour, kWindow},
    {"length", 1, 1, [](C c) { return OfText(c, "strlen", kInt); }},
    {"locate", 2, 3, Locate},
    {"lower", 1, 1, [](C c) { return OfText(c, "lower", kString); }},
    {"ltrim", 1, 2, [](C c) { return Trim(c, kTrimStart); }},
    {"map", 0, kAny, Map},
    {"map_contains_key", 2, 2, MapContainsKey},
    {"map_keys", 1, 1, MapKeys},
    {"map_size", 1, 1, Size},
    {"map_values", 1, 1, MapValues},
    {"max", 1, 1, [](C c) { return Extreme(c, "max"); }, kAggregate},
    {"min", 1, 1, [](C c) { return Extreme(c, "min"); }, kAggregate},
    {"minute", 1, 1, [](C c) { return DatePart(c, "minute", kTinyInt); }},
    {"month", 1, 1, [](C c) { return DatePart(c, "month", kTinyInt); }},
    {"named_struct", 2, kAny, NamedStruct},
    {"now", 0, 1, Now},
    {"ntile", 1, 1, Ntile, kWindow},
    {"nullif", 2, 2, NullIf},
    {"parse_to_variant", 1, 1, [](C c) { return Apply(c, kParseJson, kString, kVariant); }},
    {"percent_rank", 0, 0, [](C c) { return c.fold("percent_rank", {}, kDouble); }, kWindow},
    {"quarter", 1, 1, [](C c) { return DatePart(c, "quarter", kTinyInt); }},
    {"rank", 0, 0, [](C c) { return c.fold("rank", {}, kBigInt); }, kWindow},
    {"repeat", 2, 2, Repeat},
    {"round", 1, 2, Round},
    {"row_number", 0, 0, [](C c) { return c.fold("row_number", {}, kBigInt); }, kWindow},
    {"rtrim", 1, 2, [](C c) { return Trim(c, kTrimEnd); }},
    {"schema", 0, 0, Database},
    {"second", 1, 1, [](C c) { return DatePart(c, "second", kTinyInt); }},
    {"size", 1, 1, Size},
    {"sleep", 1, 1, [](C c) { return Apply(c, kSleep, kDouble, kBoolean); }},
    {"stddev", 1, 1, [](C c) { return Statistic(c, "stddev_pop"); }, kAggregate},
    {"stddev_pop", 1, 1, [](C c) { return Statistic(c, "stddev_pop"); }, kAggregate},
    {"stddev_samp", 1, 1, [](C c) { return Statistic(c, "stddev_samp"); }, kAggregate},
    {"struct", 1, kAny, Struct},
    {"struct_element", 2, 2, StructElement},
    {"substr", 2, 3, Substring},
    {"substring", 2, 3, Substring},
    {"sum", 1, 1, Sum, kAggregate},
    {"to_date", 1, 1, [](C c) { return Cast(c[0], kDate); }},
    {"to_ipv4", 1, 1, [](C c) { return Apply(c, kParseAddress, kString, kIpv4); }},
    {"to_ipv4_or_null", 1, 1, [](C c) { return TryParse(c, kIpv4); }},
    {"to_ipv6", 1, 1, [](C c) { return Apply(c, kParseAddress, kString, kIpv6); }},
    {"to_ipv6_or_null", 1, 1, [](C c) { return TryParse(c, kIpv6); }},
    {"to_json", 1, 1, ToJson},
    {"trim", 1, 2, [](C c) { return Trim(c, kTrim); }},
    {"try_parse_to_variant", 1, 1, [](C c) { return Apply(c, kTryParseJson, kString, kVariant); }},
    {"upper", 1, 1, [](C c) { return OfText(c, "upper", kString); }},
    {"user", 0, 0, CurrentUser},
    {"var_pop", 1, 1, [](C c) { return Statistic(c, "var_pop"); }, kAggregate},
    {"var_samp", 1, 1, [](C c) { return Statistic(c, "var_samp"); }, kAggregate},
    {"variance", 1, 1, [](C c) { return Statistic(c, "var_pop"); }, kAggregate},
    {"version", 0, 0, Version},
    {"year", 1, 1, [](C c) { return DatePart(c, "year", kSmallInt); }},
});
static_assert(std::ranges::is_sorted(kFunctions, {}, &Function::name));

}  // namespace

Terms Call::All() const {
  Terms arguments;
  for (const ast::ExprPtr& argument : syntax.arguments) arguments.push_back(lower(*argument));
  return arguments;
}

const Function* FindFunction(std::string_view name) {
  for (const auto table : {std::span<const Function>(kFunctions), SketchFunctions()}) {
    const auto found = std::ranges::lower_bound(table, name, {}, &Function::name);
    if (found != table.end() && found->name == name) return &*found;
  }
  return nullptr;
}

}  // namespace thetis::query
