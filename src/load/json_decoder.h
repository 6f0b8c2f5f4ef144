#pragma once

#include "load/body_format.h"
#include "load/field_mapping.h"

namespace thetis {

// As BodyFormat::Decode. It checks every byte of the rows, even those that it skips.
Matching DecodeJsonRows(const ChunkSlice& slice, const LoadPlan& plan, const FieldMapping& mapping,
                        RowSink& out);

}  // namespace thetis
