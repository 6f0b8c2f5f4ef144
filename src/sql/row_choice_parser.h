#pragma once

#include "sql/row_choice.h"
#include "sql/token_stream.h"

namespace thetis {

// Each of the three clauses may be absent.
ast::RowChoice ParseRowChoice(TokenStream& tokens);

}  // namespace thetis
