#pragma once

#include "sql/statement.h"
#include "sql/token_stream.h"

namespace thetis {

// Parses what follows RECOVER.
ast::Statement ParseRecover(TokenStream& tokens);

// Parses what follows DROP CATALOG RECYCLE BIN.
ast::EraseRecycled ParseEraseRecycled(TokenStream& tokens);

}  // namespace thetis
