#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "load/framer.h"
#include "load/load_plan.h"

namespace thetis {

class RowSink;

// A few of the names in a body that matched no column.
struct IgnoredNames {
  void Add(std::string_view name);
  void Add(const IgnoredNames& other);
  // A sentence that starts with `subject`, or nothing if there are none.
  std::string Describe(std::string_view subject) const;

  std::vector<std::string> names;
  bool has_more = false;
};

// Where the rows and the table did not meet, which the reply mentions.
struct Matching {
  void Add(const Matching& other);

  IgnoredNames ignored_keys;
  // With `jsonpaths`, for each of the plan's columns, whether some row had its path.
  std::vector<bool> found;
};

// All that a Loader must know of one format, for one body.
class BodyFormat {
 public:
  virtual ~BodyFormat() = default;

  virtual Framer& framer() = 0;
  // Null until the body has named its fields, if it is to.
  virtual const LoadPlan* plan() const = 0;
  // Given each chunk in turn, removes the rows that are not data. Throws BadRowError.
  virtual void Prepare(BodyChunk& /*chunk*/) {}

  // Sets the values of the slice's rows, or throws BadRowError for the first bad one. Thread-safe.
  virtual Matching Decode(const ChunkSlice& slice, RowSink& out) const = 0;
  // What the reply should say of the whole body's matching. May be empty.
  virtual std::string Remark(const Matching& matching) const = 0;
};

}  // namespace thetis
