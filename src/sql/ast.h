// The syntax tree of expressions and queries. The other statements are in sql/statement.h.
//
// Every string_view points into the parsed text, which must outlive the tree. No tree is deeper
// than kMaxSqlDepth (sql/limits.h), so it may be walked by recursion. Names keep their case.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "types/type.h"

namespace thetis::ast {

struct Expr;
struct Query;
struct TableRef;
using ExprPtr = std::unique_ptr<Expr>;
using QueryPtr = std::unique_ptr<Query>;
using TableRefPtr = std::unique_ptr<TableRef>;

struct TableName {
  std::string database;  // Empty for the current one.
  std::string name;
};

// "key" = "value"
struct Property {
  std::string key;
  std::string value;
};

// Expressions. Parentheses leave no node.

struct Literal {
  enum class Kind : uint8_t {
    kNull,
    kBoolean,   // "1" or "0".
    kInteger,   // Digits, any number of them.
    kDecimal,   // Digits and a point: "1.50", ".5", "2.".
    kDouble,    // With an exponent.
    kString,    // Escapes are decoded.
    kDate,      // DATE '...'; the text is not checked.
    kDateTime,  // TIMESTAMP '...'; the text is not checked.
  };
  Kind kind = Kind::kNull;
  // A number takes in a minus sign written directly before it: "-128".
  std::string value;
};

// column, table.column or database.table.column
struct ColumnRef {
  std::vector<std::string> parts;
};

// Only as a select item: *, t.*, db.t.*, each with an optional EXCEPT (columns).
struct Star {
  std::vector<std::string> qualifier;
  std::vector<std::string> except;
};

// @@name, @@session.name or @@global.name
struct SystemVariable {
  std::string name;  // In lower case.
  bool global = false;
};

// DEFAULT, only as a whole item of VALUES or the value of SET.
struct Default {};

struct Unary {
  enum class Op : uint8_t { kNot, kNegate, kBitNot };
  Op op;
  ExprPtr operand;
};

struct Binary {
  enum class Op : uint8_t {
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kIntegerDivide,
    kModulo,
    kBitAnd,
    kBitOr,
    kBitXor,
    kXor,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kNullSafeEqual,
  };
  Op op;
  ExprPtr left;
  ExprPtr right;
};

// Two or more operands, however many, in one node.
struct Logical {
  enum class Op : uint8_t { kAnd, kOr };
  Op op;
  std::vector<ExprPtr> operands;
};

// IS [NOT] NULL, TRUE or FALSE
struct Is {
  enum class Test : uint8_t { kNull, kTrue, kFalse };
  ExprPtr operand;
  Test test = Test::kNull;
  bool negated = false;
};

struct Between {
  ExprPtr operand;
  ExprPtr low;
  ExprPtr high;
  bool negated = false;
};

struct InList {
  ExprPtr operand;
  std::vector<ExprPtr> items;
  bool negated = false;
};

struct InSubquery {
  ExprPtr operand;
  QueryPtr query;
  bool negated = false;
};

struct Like {
  ExprPtr operand;
  ExprPtr pattern;
  ExprPtr escape;  // Null without ESCAPE.
  bool negated = false;
};

// REGEXP or RLIKE
struct Regexp {
  ExprPtr operand;
  ExprPtr pattern;
  bool negated = false;
};

struct Exists {
  QueryPtr query;
};

struct ScalarSubquery {
  QueryPtr query;
};

struct Case {
  struct Branch {
    ExprPtr when;
    ExprPtr then;
  };
  ExprPtr operand;  // Null in CASE WHEN ...
  std::vector<Branch> branches;
  ExprPtr otherwise;  // Null without ELSE.
};

// CAST, TRY_CAST or CONVERT(x, type). A CHAR or VARCHAR without a length arrives as STRING,
// SIGNED as BIGINT and UNSIGNED as LARGEINT.
struct Cast {
  ExprPtr operand;
  Type type;
  bool is_try = false;
};

enum class TimeUnit : uint8_t {
  kYear,
  kQuarter,
  kMonth,
  kWeek,
  kDay,
  kHour,
  kMinute,
  kSecond,
  kMillisecond,
  kMicrosecond,
};

// INTERVAL amount unit. The parser allows it wherever an operand may stand.
struct Interval {
  ExprPtr amount;
  TimeUnit unit;
};

// base[index]
struct Subscript {
  ExprPtr base;
  ExprPtr index;
};

struct OrderItem {
  ExprPtr expr;
  bool descending = false;
  bool nulls_first = true;  // As written, or else Doris's default: first when ascending.
};

struct FrameBound {
  enum class Kind : uint8_t {
    kUnboundedPreceding,
    kPreceding,
    kCurrentRow,
    kFollowing,
    kUnboundedFollowing,
  };
  Kind kind = Kind::kCurrentRow;
  ExprPtr offset;  // For kPreceding and kFollowing.
};

struct Frame {
  bool is_range = false;  // RANGE, or else ROWS.
  FrameBound start;
  FrameBound end;
};

struct Window {
  std::vector<ExprPtr> partition_by;
  std::vector<OrderItem> order_by;
  std::optional<Frame> frame;
};

// Calls with a syntax of their own arrive as plain ones:
//   COUNT(*)                          count(), with `star` set
//   CURRENT_DATE and its like         current_date()
//   EXTRACT(YEAR FROM x)              year(x), and so for each unit
//   SUBSTRING(s FROM a FOR b)         substring(s, a, b)
//   POSITION(a IN s)                  locate(a, s)
//   TRIM(LEADING a FROM s)            ltrim(s, a); rtrim for TRAILING, trim for BOTH
//   GROUP_CONCAT(x SEPARATOR s)       group_concat(x, s)
//   TIMESTAMPDIFF(DAY, a, b)          timestampdiff('day', a, b), and so for TIMESTAMPADD
struct Call {
  std::string name;  // In lower case.
  std::vector<ExprPtr> arguments;
  bool distinct = false;
  bool star = false;
  std::vector<OrderItem> order_by;  // f(x ORDER BY y)
  std::unique_ptr<Window> over;
};

struct Expr {
  using Node = std::variant<Literal, ColumnRef, Star, SystemVariable, Default, Unary, Binary,
                            Logical, Is, Between, InList, InSubquery, Like, Regexp, Exists,
                            ScalarSubquery, Case, Cast, Interval, Subscript, Call>;
  Node node;
  std::string_view text;  // As typed, with any parentheses around it.

  // The node if it is a T, or null.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&node);
  }
};

// FROM.

// A table, or a CTE if it has no database and one of that name is in scope.
struct NamedTable {
  TableName name;
  std::string alias;
  // [TEMPORARY] PARTITION (names) and TABLET (ids). Each is empty if it was not given.
  std::vector<std::string> partitions;
  bool partitions_are_temporary = false;
  std::vector<uint64_t> tablets;
};

struct DerivedTable {
  QueryPtr query;
  std::string alias;  // Never empty.
  std::vector<std::string> column_names;
};

// numbers("number" = "10")
struct TableFunction {
  std::string name;  // In lower case.
  std::vector<Property> properties;
  std::string alias;
};

struct Join {
  // A comma, and an inner join without ON or USING, are kCross.
  enum class Kind : uint8_t {
    kCross,
    kInner,
    kLeft,
    kRight,
    kFull,
    kLeftSemi,
    kLeftAnti,
    kRightSemi,
    kRightAnti,
  };
  Kind kind;
  TableRefPtr left;
  TableRefPtr right;
  // Every kind but kCross has one of these.
  ExprPtr on;
  std::vector<std::string> using_columns;
};

struct TableRef {
  std::variant<NamedTable, DerivedTable, TableFunction, Join> node;
};

// Queries.

struct SelectItem {
  ExprPtr expr;
  std::optional<std::string> alias;
};

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items;
  TableRefPtr from;  // Null without FROM, and for FROM DUAL.
  ExprPtr where;
  std::vector<ExprPtr> group_by;
  ExprPtr having;
};

struct SetOperation {
  enum class Op : uint8_t { kUnion, kIntersect, kExcept };
  Op op;
  bool all = false;
  QueryPtr left;
  QueryPtr right;
};

struct Cte {
  std::string name;
  std::vector<std::string> column_names;
  QueryPtr query;
};

struct Query {
  std::vector<Cte> with;
  // A QueryPtr only where a query in parentheses has clauses that those around it would collide
  // with: (SELECT ... LIMIT 5) ORDER BY 1.
  std::variant<Select, SetOperation, QueryPtr> body;
  std::vector<OrderItem> order_by;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
};

}  // namespace thetis::ast
