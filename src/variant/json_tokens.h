#pragma once

#include <simdjson.h>

#include <cstdint>
#include <string_view>
#include <utility>

#include "variant/json_walk.h"

namespace thetis {

// The tokens that simdjson has found, from the start of one On-Demand value on. Walking them takes
// half the instructions of On-Demand's iterators, and lets values be read in any order, but leaves
// the grammar to the caller. simdjson has no public way to them: only this class knows its insides.
class JsonTokens {
 public:
  // The offset in the text of a bracket, a colon, a comma, or the start of a scalar.
  using Token = const uint32_t*;

  // `value` is not yet consumed.
  explicit JsonTokens(simdjson::ondemand::value value)
      : json_(Value(std::as_const(value)).json()),
        depth_(json_.depth()),
        first_(json_.position()),
        text_(StartOf(value) - *first_) {}

  Token first() const { return first_; }
  // Its offset is the length of the text.
  Token end() const { return (json_.*Iterator::kEndPosition)(); }
  const char* text() const { return text_; }

  // The contents of the string at `start`, which last until the parser is next used. The parser
  // has room to do this once for each string.
  std::string_view Unescape(const char* start) {
    const simdjson::ondemand::raw_json_string raw(reinterpret_cast<const uint8_t*>(start + 1));
    return CheckJson(json_.unescape(raw, false), start);
  }

  // For reading the value at `token` through On-Demand.
  simdjson::ondemand::value ValueAt(Token token) {
    MoveTo(token, depth_);
    return Value(ValueIterator(&json_, depth_, token));
  }
  // The token after the object or array that was last read in that way.
  Token AfterValue() const { return json_.position(); }

  // Tells On-Demand that the first value was consumed, and ended before `next`.
  void Finish(Token next) { MoveTo(next, depth_ - 1); }

 private:
  struct Iterator : simdjson::ondemand::json_iterator {
    static constexpr auto kToken = &Iterator::token;
    static constexpr auto kDepth = &Iterator::_depth;
    static constexpr auto kEndPosition = &Iterator::end_position;
  };
  struct ValueIterator : simdjson::ondemand::value_iterator {
    ValueIterator(simdjson::ondemand::json_iterator* json, int32_t depth, Token start)
        : value_iterator(json, depth, start) {}
  };
  struct Value : simdjson::ondemand::value {
    explicit Value(const simdjson::ondemand::value& other) : value(other) {}
    explicit Value(const ValueIterator& iterator) : value(iterator) {}
    simdjson::ondemand::json_iterator& json() { return iter.json_iter(); }
  };

  void MoveTo(Token token, int32_t depth) {
    (json_.*Iterator::kToken).set_position(token);
    json_.*Iterator::kDepth = depth;
  }

  simdjson::ondemand::json_iterator& json_;
  int32_t depth_;
  Token first_;
  const char* text_;
};

}  // namespace thetis
