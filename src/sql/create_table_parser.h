#pragma once

#include "sql/statement.h"
#include "sql/token_stream.h"

namespace thetis {

// Parses what follows CREATE TABLE.
ast::Statement ParseCreateTable(TokenStream& tokens);

}  // namespace thetis
