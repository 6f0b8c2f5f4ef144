#pragma once

#include <optional>

#include "sql/statement.h"
#include "sql/token_stream.h"

namespace thetis {

// INSERT, UPDATE or DELETE, each perhaps after WITH; or BEGIN, COMMIT or ROLLBACK. Consumes nothing
// unless one of them is next.
std::optional<ast::Statement> AcceptWrite(TokenStream& tokens);

}  // namespace thetis
