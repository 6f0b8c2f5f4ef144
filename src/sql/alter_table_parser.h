#pragma once

#include "sql/statement.h"
#include "sql/token_stream.h"

namespace thetis {

// Parses what follows ALTER TABLE.
ast::Statement ParseAlterTable(TokenStream& tokens);

}  // namespace thetis
