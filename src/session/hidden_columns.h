#pragma once

#include "catalog/schema.h"

// The columns with a meaning of their own in a UNIQUE KEY table.
namespace thetis {

void AddDeleteSign(TableSchema& schema);

// Gives the table the sequence column that its properties ask for, if any.
void ChooseSequenceColumn(TableSchema& schema);

void CheckSequenceType(const Type& type);

}  // namespace thetis
