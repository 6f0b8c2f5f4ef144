#pragma once

#include "catalog/records.pb.h"
#include "catalog/schema.h"

// A table's schema to and from the log's message.
namespace thetis {

void Encode(const TableSchema& schema, records::TableSchema& out);
TableSchema Decode(const records::TableSchema& message);

}  // namespace thetis
