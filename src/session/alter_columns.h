#pragma once

#include "catalog/schema.h"
#include "sql/table_statement.h"

// The clauses of ALTER TABLE that change columns. Each leaves a schema under which every segment
// that the table ever had reads right, as it is. One that fails leaves the schema half changed.
namespace thetis {

void Alter(const ast::AddColumns& add, TableSchema& schema);
void Alter(const ast::DropColumn& drop, TableSchema& schema);
void Alter(const ast::RenameColumn& rename, TableSchema& schema);
void Alter(const ast::ModifyColumn& modify, TableSchema& schema);
void Alter(const ast::ModifyColumnComment& modify, TableSchema& schema);
void Alter(const ast::ReorderColumns& reorder, TableSchema& schema);
void Alter(const ast::EnableFeature& enable, TableSchema& schema);

}  // namespace thetis
