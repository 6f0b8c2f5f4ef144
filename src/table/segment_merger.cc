#include "table/segment_merger.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "segment/sort_key.h"
#include "segment/stored_column.h"
#include "segment/stripe_cursor.h"
#include "segment/stripe_encoder.h"
#include "table/segment_cache.h"

namespace thetis {
namespace {

struct DecodedStripe {
  DecodedStripe(const SegmentReader& segment, const SegmentSchema& schema, size_t stripe,
                RowList rows)
      : block(ReadRows(segment, schema, stripe, rows)),
        keys(block, schema.key_count),
        weights(block.RowWeights()) {}

  RowBlock block;
  SortKeys keys;
  Buffer<uint32_t> weights;
};

// A place in one input. A stripe is decoded only when the merge reaches it.
struct Input {
  // Until the stripe is decoded, this may be only the start of the key.
  std::string_view key() const {
    return decoded ? decoded->keys[row] : indexes[stripe].first_key();
  }

  const SegmentReader* segment;
  std::span<const KeyIndex> indexes;
  RowBitmap deleted;
  RowBitmap::Builder places;
  size_t stripe = 0;
  std::shared_ptr<const DecodedStripe> decoded;
  uint32_t row = 0;
  // Its place among the next output stripe's sources, if it is there.
  uint32_t source = 0;
};

class Merger {
 public:
  Merger(const SegmentSchema& schema, std::span<const TabletSegment> inputs, SegmentReaders readers,
         const MergeOptions& options, PendingSegment& output)
      : schema_(schema), options_(options), output_(output), encoding_(*options.pool) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs_.push_back({.segment = readers[i].get(),
                         .indexes = readers[i]->key_indexes(),
                         .deleted = inputs[i].deleted});
      total_rows_ += readers[i]->row_count() - inputs[i].deleted.size();
    }
  }

  std::vector<RowMap> Run() {
    for (Input& input : inputs_) heap_.push(&input);
    while (!heap_.empty()) {
      Input& input = *heap_.top();
      heap_.pop();
      if (input.decoded) {
        TakeRows(input);
      } else {
        OpenStripe(input);
      }
      if (input.stripe < input.indexes.size()) heap_.push(&input);
    }
    EndStripe();
    encoding_.Wait();
    std::vector<RowMap> maps;
    maps.reserve(inputs_.size());
    for (Input& input : inputs_)
      maps.push_back({.left_out = input.deleted, .places = input.places.Finish()});
    return maps;
  }

 private:
  struct ComesLater {
    bool operator()(const Input* left, const Input* right) const {
      return std::pair(left->key(), left) > std::pair(right->key(), right);
    }
  };

  void OpenStripe(Input& input) {
    options_.ThrowIfStopped();
    const StripeInfo& info = input.segment->stripes()[input.stripe];
    Buffer<StripeRow> storage;
    const RowList rows =
        WithoutHidden(RowRange(0, info.row_count), info.first_row, input.deleted, storage);
    if (rows.empty()) {
      ++input.stripe;
    } else if (rows.size() == info.row_count && CanCopy(input)) {
      EndStripe();
      for (size_t row = 0; row < rows.size(); ++row) input.places.Add(output_.row_count() + row);
      output_.AddStripe(output_.NextStripe(rows.size()),
                        input.segment->CopyStripe(schema_, input.stripe++));
    } else {
      input.decoded = std::make_shared<DecodedStripe>(*input.segment, schema_, input.stripe, rows);
      input.row = 0;
    }
  }

  bool CanCopy(const Input& input) const {
    const StripeInfo& stripe = input.segment->stripes()[input.stripe];
    const bool is_full = size_t{stripe.weight_bytes} * 2 > options_.stripe_weight_bytes ||
                         size_t{stripe.row_count} * 2 > kMaxStripeRows;
    const auto changes_layout = [&](const SegmentColumn& column) {
      return DefersMaterialization(column.variant, input.segment->row_count()) !=
             DefersMaterialization(column.variant, total_rows_);
    };
    if (!is_full || std::ranges::any_of(schema_.columns, changes_layout) ||
        !input.segment->StoresExactly(schema_)) {
      return false;
    }
    if (heap_.empty()) return true;
    const std::string_view last = input.indexes[input.stripe].last_key();
    const std::string_view next = heap_.top()->key().substr(0, KeyIndex::kMaxKeyBytes);
    return last < next || (last == next && last.size() < KeyIndex::kMaxKeyBytes);
  }

  // Takes the rows that come before every other input's, until either stripe ends.
  void TakeRows(Input& input) {
    if (input.source >= sources_.size() || sources_[input.source] != input.decoded) {
      input.source = sources_.size();
      sources_.push_back(input.decoded);
    }
    const DecodedStripe& stripe = *input.decoded;
    const auto is_full = [&] {
      return weight_ >= options_.stripe_weight_bytes || rows_.size() == kMaxStripeRows;
    };
    do {
      input.places.Add(output_.row_count() + rows_.size());
      weight_ += stripe.weights[input.row];
      rows_.push_back({.block = input.source, .row = input.row++});
    } while (input.row < stripe.block.row_count && !is_full() &&
             (heap_.empty() || !ComesLater()(&input, heap_.top())));

    if (input.row == stripe.block.row_count) {
      input.decoded.reset();
      ++input.stripe;
    }
    if (is_full()) EndStripe();
  }

  void EndStripe() {
    if (rows_.empty()) return;
    encoding_.Wait();
    const size_t number = output_.NextStripe(rows_.size());
    encoding_.Run([this, number, sources = std::exchange(sources_, {}),
                   picked = PickedRows{.rows = std::exchange(rows_, {})},
                   weight = std::exchange(weight_, 0)] {
      std::vector<const RowBlock*> blocks;
      blocks.reserve(sources.size());
      for (const auto& source : sources) blocks.push_back(&source->block);
      output_.AddStripe(number, StripeEncoder(schema_, std::move(blocks))
                                    .Encode(picked, 0, picked.rows.size(), weight, total_rows_));
    });
  }

  const SegmentSchema& schema_;
  const MergeOptions& options_;
  PendingSegment& output_;
  std::vector<Input> inputs_;
  uint64_t total_rows_ = 0;
  std::priority_queue<Input*, std::vector<Input*>, ComesLater> heap_;

  // The next output stripe.
  std::vector<std::shared_ptr<const DecodedStripe>> sources_;
  Buffer<RowRef> rows_;
  size_t weight_ = 0;

  TaskGroup encoding_;
};

}  // namespace

void MergeOptions::ThrowIfStopped() const {
  if (stop && stop()) Fail(ErrorCode::kCancelled, "Compaction was cancelled.");
}

std::vector<std::shared_ptr<const SegmentReader>> OpenAll(SegmentCache& cache,
                                                          std::span<const TabletSegment> segments) {
  std::vector<std::shared_ptr<const SegmentReader>> readers;
  for (const TabletSegment& entry : segments) readers.push_back(cache.Open(entry.segment));
  return readers;
}

size_t OverlappingWeight(SegmentReaders segments) {
  // Where stripes only touch, one ends before the next begins. Keys that may have been cut short
  // hide how far they overlap, so there they count as overlapping.
  enum class Step : uint8_t { kEnd, kBegin, kEndLate };
  std::vector<std::tuple<std::string_view, Step, size_t>> events;
  for (const auto& segment : segments) {
    for (size_t stripe = 0; stripe < segment->stripes().size(); ++stripe) {
      const KeyIndex& keys = segment->key_indexes()[stripe];
      const bool is_exact = keys.last_key().size() < KeyIndex::kMaxKeyBytes;
      // Inputs with equal keys are taken one after the other.
      if (is_exact && keys.first_key() == keys.last_key()) continue;
      const size_t weight = segment->stripes()[stripe].weight_bytes;
      events.emplace_back(keys.first_key(), Step::kBegin, weight);
      events.emplace_back(keys.last_key(), is_exact ? Step::kEnd : Step::kEndLate, weight);
    }
  }
  std::ranges::sort(events);
  size_t open = 0;
  size_t most = 0;
  for (const auto& [key, step, weight] : events) {
    open = step == Step::kBegin ? open + weight : open - weight;
    most = std::max(most, open);
  }
  return most;
}

std::vector<RowMap> MergeSegments(const SegmentSchema& schema,
                                  std::span<const TabletSegment> inputs, SegmentReaders readers,
                                  const MergeOptions& options, PendingSegment& output) {
  return Merger(schema, inputs, readers, options, output).Run();
}

RowBitmap MergedTombstones(std::span<const TabletSegment> inputs, std::span<const RowMap> maps) {
  RowBitmap tombstones;
  for (size_t i = 0; i < inputs.size(); ++i) {
    tombstones =
        tombstones.With(maps[i].Map(inputs[i].segment->tombstones.Without(inputs[i].deleted)));
  }
  return tombstones;
}

}  // namespace thetis
