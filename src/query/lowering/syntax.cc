#include "query/lowering/syntax.h"

#include <algorithm>
#include <variant>
#include <vector>

namespace thetis::query {
namespace {

class Search {
 public:
  explicit Search(const std::function<bool(const ast::Expr&)>& test) : test_(test) {}

  bool In(const ast::Expr& expr) const { return test_(expr) || std::visit(*this, expr.node); }

  bool operator()(const ast::Unary& node) const { return In(node.operand); }
  bool operator()(const ast::Binary& node) const { return Any(node.left, node.right); }
  bool operator()(const ast::Logical& node) const { return In(node.operands); }
  bool operator()(const ast::Is& node) const { return In(node.operand); }
  bool operator()(const ast::Between& node) const { return Any(node.operand, node.low, node.high); }
  bool operator()(const ast::InList& node) const { return Any(node.operand, node.items); }
  bool operator()(const ast::InSubquery& node) const { return In(node.operand); }
  bool operator()(const ast::Like& node) const {
    return Any(node.operand, node.pattern, node.escape);
  }
  bool operator()(const ast::Regexp& node) const { return Any(node.operand, node.pattern); }
  bool operator()(const ast::Case& node) const {
    return Any(node.operand, node.branches, node.otherwise);
  }
  bool operator()(const ast::Cast& node) const { return In(node.operand); }
  bool operator()(const ast::Interval& node) const { return In(node.amount); }
  bool operator()(const ast::Subscript& node) const { return Any(node.base, node.index); }
  bool operator()(const ast::Call& node) const {
    return Any(node.arguments, node.order_by) ||
           (node.over && Any(node.over->partition_by, node.over->order_by));
  }
  // Each kind without operands is named, so that a new kind does not compile until it is handled.
  bool operator()(const ast::Literal& /*node*/) const { return false; }
  bool operator()(const ast::ColumnRef& /*node*/) const { return false; }
  bool operator()(const ast::Star& /*node*/) const { return false; }
  bool operator()(const ast::SystemVariable& /*node*/) const { return false; }
  bool operator()(const ast::Default& /*node*/) const { return false; }
  bool operator()(const ast::Exists& /*node*/) const { return false; }
  bool operator()(const ast::ScalarSubquery& /*node*/) const { return false; }

 private:
  bool In(const ast::ExprPtr& expr) const { return expr && In(*expr); }
  bool In(const ast::OrderItem& item) const { return In(item.expr); }
  bool In(const ast::Case::Branch& branch) const { return Any(branch.when, branch.then); }
  template <typename Item>
  bool In(const std::vector<Item>& items) const {
    return std::ranges::any_of(items, [this](const Item& item) { return In(item); });
  }
  template <typename... Parts>
  bool Any(const Parts&... parts) const {
    return (In(parts) || ...);
  }

  const std::function<bool(const ast::Expr&)>& test_;
};

}  // namespace

bool AnyExpression(const ast::Expr& root, const std::function<bool(const ast::Expr&)>& test) {
  return Search(test).In(root);
}

bool HasSubquery(const ast::Expr& root) {
  return AnyExpression(root, [](const ast::Expr& expr) {
    return expr.As<ast::ScalarSubquery>() != nullptr || expr.As<ast::InSubquery>() != nullptr ||
           expr.As<ast::Exists>() != nullptr;
  });
}

bool MayReadTables(const ast::Query& query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr || select->from || select->where || select->having ||
      !select->group_by.empty() || !query.order_by.empty()) {
    return true;
  }
  return std::ranges::any_of(select->items,
                             [](const ast::SelectItem& item) { return HasSubquery(*item.expr); });
}

}  // namespace thetis::query
