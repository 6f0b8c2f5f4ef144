#include "server/mysql/errors.h"

#include <utility>

namespace thetis::mysql {

ErrorNumber NumberOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInternal:
      return {1815, "HY000"};  // ER_INTERNAL_ERROR
    case ErrorCode::kSyntax:
      return {1064, "42000"};  // ER_PARSE_ERROR
    case ErrorCode::kUnsupported:
      return {1235, "42000"};  // ER_NOT_SUPPORTED_YET
    case ErrorCode::kInvalidArgument:
      return {1210, "HY000"};  // ER_WRONG_ARGUMENTS
    case ErrorCode::kNoDatabaseSelected:
      return {1046, "3D000"};  // ER_NO_DB_ERROR
    case ErrorCode::kUnknownDatabase:
      return {1049, "42000"};  // ER_BAD_DB_ERROR
    case ErrorCode::kUnknownTable:
      return {1146, "42S02"};  // ER_NO_SUCH_TABLE
    case ErrorCode::kUnknownColumn:
      return {1054, "42S22"};  // ER_BAD_FIELD_ERROR
    case ErrorCode::kUnknownFunction:
      return {1305, "42000"};  // ER_SP_DOES_NOT_EXIST
    case ErrorCode::kUnknownVariable:
      return {1193, "HY000"};  // ER_UNKNOWN_SYSTEM_VARIABLE
    case ErrorCode::kAmbiguousName:
      return {1052, "23000"};  // ER_NON_UNIQ_ERROR
    case ErrorCode::kDatabaseExists:
      return {1007, "HY000"};  // ER_DB_CREATE_EXISTS
    case ErrorCode::kTableExists:
      return {1050, "42S01"};  // ER_TABLE_EXISTS_ERROR
    case ErrorCode::kLabelExists:
      return {1062, "23000"};  // ER_DUP_ENTRY
    case ErrorCode::kUnknownPartition:
      return {1735, "HY000"};  // ER_UNKNOWN_PARTITION
    case ErrorCode::kPartitionExists:
      return {1517, "HY000"};  // ER_SAME_NAME_PARTITION
    case ErrorCode::kNoPartitionForRow:
      return {1526, "HY000"};  // ER_NO_PARTITION_FOR_GIVEN_VALUE
    case ErrorCode::kBadValue:
      return {1366, "HY000"};  // ER_TRUNCATED_WRONG_VALUE_FOR_FIELD
    case ErrorCode::kOutOfRange:
      return {1264, "22003"};  // ER_WARN_DATA_OUT_OF_RANGE
    case ErrorCode::kLimitExceeded:
      return {1226, "42000"};  // ER_USER_LIMIT_REACHED
    case ErrorCode::kOutOfMemory:
      return {1037, "HY001"};  // ER_OUTOFMEMORY
    case ErrorCode::kAccessDenied:
      return {1045, "28000"};  // ER_ACCESS_DENIED_ERROR
    case ErrorCode::kCancelled:
      return {1317, "70100"};  // ER_QUERY_INTERRUPTED
    case ErrorCode::kConflict:
      return {1213, "40001"};  // ER_LOCK_DEADLOCK
    case ErrorCode::kIo:
      return {1030, "HY000"};  // ER_GET_ERRNO
    case ErrorCode::kCorruption:
      return {1877, "HY000"};  // ER_TABLE_CORRUPT
    case ErrorCode::kUnsupportedFormat:
      return {1112, "42000"};  // ER_UNSUPPORTED_EXTENSION
  }
  std::unreachable();
}

}  // namespace thetis::mysql
