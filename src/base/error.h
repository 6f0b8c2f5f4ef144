#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace thetis {

// What kind of thing went wrong. Protocols map these to their own codes, and tests match them.
enum class ErrorCode : uint8_t {
  kInternal,
  kSyntax,
  kUnsupported,
  kInvalidArgument,
  kNoDatabaseSelected,
  kUnknownDatabase,
  kUnknownTable,
  kUnknownColumn,
  kUnknownFunction,
  kUnknownVariable,
  kAmbiguousName,
  kDatabaseExists,
  kTableExists,
  kLabelExists,
  kUnknownPartition,
  kPartitionExists,
  kNoPartitionForRow,
  kBadValue,
  kOutOfRange,
  kLimitExceeded,
  kOutOfMemory,
  kAccessDenied,
  kCancelled,
  kConflict,
  kIo,
  kCorruption,
  kUnsupportedFormat,
};

// Ends a statement or a load. The message is for the user: what failed, where, and what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

[[noreturn]] void FailFormatted(ErrorCode code, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  FailFormatted(code, format.get(), fmt::make_format_args(args...));
}

// The start of a user's text, short enough for a message and cut between characters.
std::string Excerpt(std::string_view text);

}  // namespace thetis
