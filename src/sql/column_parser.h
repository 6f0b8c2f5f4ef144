#pragma once

#include <string>

#include "sql/table_statement.h"
#include "sql/token_stream.h"

namespace thetis {

// A column's name, its type and its clauses, which may come in any order.
ast::ColumnDefinition ParseColumnDefinition(TokenStream& tokens);

// COMMENT 'text', or else empty.
std::string AcceptComment(TokenStream& tokens);

}  // namespace thetis
