#pragma once

#include "catalog/catalog_change.h"
#include "catalog/label_registry.h"
#include "catalog/records.pb.h"
#include "catalog/recycle_bin.h"
#include "catalog/schema_codec.h"
#include "catalog/snapshot.h"

// The catalog's structs to and from the log's messages. Decoding takes a segment from `known` if it
// is there, and otherwise makes it.
namespace thetis {

void Encode(const Table& table, records::Table& out);
Table Decode(const records::Table& message, const SegmentsById& known);

void Encode(const Partition& partition, records::Partition& out);
PartitionPtr Decode(const records::Partition& message, const SegmentsById& known);

void Encode(const TabletSegment& entry, records::Segment& out);
TabletSegment Decode(const records::Segment& message, const SegmentsById& known);

void Encode(const Recycled& entry, records::Recycled& out);
Recycled Decode(const records::Recycled& message, const SegmentsById& known);

void Encode(const LabelUse& use, records::Label& out);
LabelUse Decode(const records::Label& message);

}  // namespace thetis
