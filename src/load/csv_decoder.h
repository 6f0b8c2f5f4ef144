#pragma once

#include "load/body_format.h"
#include "load/csv_dialect.h"

namespace thetis {

// As BodyFormat::Decode.
void DecodeCsvRows(const ChunkSlice& slice, const LoadPlan& plan, const CsvDialect& dialect,
                   RowSink& out);

}  // namespace thetis
