#include "query/executor/sketch_aggregates.h"

#include <memory>
#include <string>

#include "query/executor/errors.h"
#include "types/bitmap.h"
#include "types/hll.h"

namespace thetis::query {
namespace {

using duckdb::AggregateInputData;
using duckdb::AggregateUnaryInput;
using duckdb::string_t;

struct Memory final : duckdb::FunctionData {
  explicit Memory(duckdb::BufferManager& manager) : manager(manager) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Memory>(manager);
  }
  bool Equals(const FunctionData& /*other*/) const override { return true; }

  duckdb::BufferManager& manager;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(
    duckdb::ClientContext& context, duckdb::AggregateFunction& /*function*/,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& /*arguments*/) {
  return duckdb::make_uniq<Memory>(duckdb::BufferManager::GetBufferManager(context));
}

// A sketch whose memory is reserved from the executor's.
template <typename Sketch>
class Partial {
 public:
  explicit Partial(duckdb::BufferManager& manager) : manager_(manager) {}
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;
  ~Partial() { manager_.FreeReservedMemory(reserved_bytes_); }

  size_t reserved_bytes() const { return reserved_bytes_; }

  // Measuring takes time, so it waits until the input could have about doubled the sketch.
  void NoteInput(size_t bytes) {
    constexpr size_t kMostGrowthPerByte = 16;
    unmeasured_bytes_ += bytes;
    if (unmeasured_bytes_ * kMostGrowthPerByte < reserved_bytes_) return;
    unmeasured_bytes_ = 0;
    const size_t needed = sizeof(*this) + sketch.memory_bytes();
    if (needed <= reserved_bytes_) return;
    manager_.ReserveMemory(needed - reserved_bytes_);
    reserved_bytes_ = needed;
  }

  Sketch sketch;

 private:
  duckdb::BufferManager& manager_;
  size_t reserved_bytes_ = 0;
  size_t unmeasured_bytes_ = 0;
};

template <SetOperation Operation>
void Apply(Bitmap& bitmap, const Bitmap& other, bool is_first) {
  bitmap.Apply(is_first ? SetOperation::kUnion : Operation, other);
}

void Merge(Hll& hll, const Hll& other, bool /*is_first*/) { hll.Merge(other); }

// The executor names these members and their template parameters. Folding in a value three times
// must give the same as once, and if `IsIdempotent`, so must twice.
template <typename Sketch, void (*Fold)(Sketch&, const Sketch&, bool is_first), bool IsIdempotent>
struct Aggregate {
  // The executor moves states as plain bytes.
  struct State {
    Partial<Sketch>* partial;
  };

  static bool IgnoreNull() { return true; }
  static void Initialize(State& state) { state.partial = nullptr; }

  template <typename>
  static void Destroy(State& state, AggregateInputData& /*input*/) {
    delete std::exchange(state.partial, nullptr);
  }

  static void Add(State& state, const Sketch& other, size_t bytes, AggregateInputData& input) {
    const bool is_first = state.partial == nullptr;
    if (is_first) state.partial = new Partial<Sketch>(input.bind_data->Cast<Memory>().manager);
    Fold(state.partial->sketch, other, is_first);
    state.partial->NoteInput(bytes);
  }

  template <typename, typename, typename>
  static void Operation(State& state, const string_t& value, AggregateUnaryInput& row) {
    const std::string_view bytes(value.GetData(), value.GetSize());
    Add(state, CarryErrors([&] { return Sketch::Parse(bytes); }), bytes.size(), row.input);
  }

  template <typename, typename, typename>
  static void ConstantOperation(State& state, const string_t& value, AggregateUnaryInput& row,
                                duckdb::idx_t count) {
    Operation<void, void, void>(state, value, row);
    if (!IsIdempotent && count % 2 == 0) Operation<void, void, void>(state, value, row);
  }

  template <typename, typename>
  static void Combine(const State& part, State& state, AggregateInputData& input) {
    if (part.partial == nullptr) return;
    Add(state, part.partial->sketch, part.partial->reserved_bytes(), input);
  }

  template <typename, typename>
  static void Finalize(State& state, string_t& result, duckdb::AggregateFinalizeData& out) {
    if (state.partial == nullptr) {
      out.ReturnNull();
      return;
    }
    std::string bytes;
    CarryErrors([&] { state.partial->sketch.Serialize(bytes); });
    result = duckdb::StringVector::AddStringOrBlob(out.result, bytes);
  }

  static duckdb::AggregateFunction Named(std::string_view name) {
    auto function =
        duckdb::AggregateFunction::UnaryAggregateDestructor<State, string_t, string_t, Aggregate>(
            duckdb::LogicalType::BLOB, duckdb::LogicalType::BLOB);
    function.name = name;
    function.SetBindCallback(Bind);
    function.SetOrderDependent(duckdb::AggregateOrderDependent::NOT_ORDER_DEPENDENT);
    if (IsIdempotent) {
      function.SetDistinctDependent(duckdb::AggregateDistinctDependent::NOT_DISTINCT_DEPENDENT);
    }
    return function;
  }
};

}  // namespace

std::vector<duckdb::AggregateFunction> SketchAggregates() {
  using enum SetOperation;
  return {Aggregate<Bitmap, Apply<kUnion>, true>::Named(kBitmapUnion),
          Aggregate<Bitmap, Apply<kIntersection>, true>::Named(kBitmapIntersect),
          Aggregate<Bitmap, Apply<kSymmetricDifference>, false>::Named(kGroupBitmapXor),
          Aggregate<Hll, Merge, true>::Named(kHllUnion)};
}

}  // namespace thetis::query
