#include "query/lowering/context.h"

#include <string_view>

#include "base/error.h"
#include "sql/parser.h"

namespace thetis::query {
namespace {

constexpr size_t kMaxDepth = 2 * kMaxSqlDepth;
constexpr size_t kMaxSteps = 500'000;
constexpr size_t kMaxUses = 2048;
constexpr size_t kMaxRelations = 1024;

[[noreturn]] void FailTooLarge(size_t limit, std::string_view what) {
  Fail(
      ErrorCode::kLimitExceeded,
      "The query has more than {} {}, counting a CTE, an alias or an operand at each use. Split it "
      "into smaller queries.",
      limit, what);
}

}  // namespace

Context::Step::Step(Context& context) : context_(context) {
  if (context.depth_ == kMaxDepth) FailTooLarge(kMaxDepth, "levels of nesting");
  if (++context.steps_ > kMaxSteps) FailTooLarge(kMaxSteps, "expressions");
  ++context.depth_;
}

bool Context::shows_hidden_columns() const {
  return !changes_rows_ &&
         session_.GetSystemVariable(kShowHiddenColumnsVariable, false) == VariableValue(1);
}

void Context::CountUse(const ast::Expr& expr) {
  if (steps_ < kMaxUses) return;  // Spares ordinary queries the counting.
  if (expr.As<ast::Literal>() != nullptr || expr.As<ast::ColumnRef>() != nullptr) return;
  if (++uses_[&expr] > kMaxUses) FailTooLarge(kMaxUses, "copies of one expression");
}

void Context::CountRelation() {
  if (++relations_ > kMaxRelations) FailTooLarge(kMaxRelations, "tables and SELECTs");
}

ScanSource& Context::OpenTable(const ast::TableName& name) {
  const std::string_view database =
      name.database.empty() ? session_.current_database() : name.database;
  if (database.empty()) {
    Fail(ErrorCode::kNoDatabaseSelected,
         "No database selected for table '{0}'. Run USE, or write database.{0}.", name.name);
  }
  return sources_.emplace_back(storage_, std::string(database),
                               snapshot_.GetTable(database, name.name));
}

}  // namespace thetis::query
