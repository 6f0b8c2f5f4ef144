#include "server/mysql/replies.h"

#include "server/mysql/column_definition.h"
#include "variant/value_text.h"

namespace thetis::mysql {
namespace {

constexpr uint8_t kOkHeader = 0x00;
constexpr uint8_t kEndHeader = 0xFE;
constexpr uint8_t kErrorHeader = 0xFF;
constexpr uint8_t kNullValue = 0xFB;

void SendOkAs(uint8_t header, PacketChannel& channel, uint16_t status,
              const StatementResult& result) {
  channel.Send([&](PayloadWriter& payload) {
    payload.Byte(header)
        .CountedInteger(result.affected_rows)
        .CountedInteger(result.last_insert_id)
        .Integer(status, 2)
        .Integer(result.warning_count, 2)
        .CountedString(result.info);
  });
}

}  // namespace

void SendOk(PacketChannel& channel, uint16_t status, const StatementResult& result) {
  SendOkAs(kOkHeader, channel, status, result);
}

void SendError(PacketChannel& channel, ErrorNumber number, std::string_view message) {
  channel.Send([&](PayloadWriter& payload) {
    payload.Byte(kErrorHeader).Integer(number.code, 2).Raw("#").Raw(number.sql_state).Raw(message);
  });
}

void SendEnd(PacketChannel& channel, Framing framing, uint16_t status, uint16_t warning_count) {
  if (framing == Framing::kOkPackets) {
    SendOkAs(kEndHeader, channel, status, {.warning_count = warning_count});
    return;
  }
  channel.Send([&](PayloadWriter& payload) {
    payload.Byte(kEndHeader).Integer(warning_count, 2).Integer(status, 2);
  });
}

void TextResultSink::Begin(std::span<const ResultColumn> columns) {
  channel_.Send([&](PayloadWriter& payload) { payload.CountedInteger(columns.size()); });
  for (const ResultColumn& column : columns) {
    channel_.Send([&](PayloadWriter& payload) { WriteColumnDefinition(column, "", payload); });
  }
  if (framing_ == Framing::kEofPackets) SendEnd(channel_, framing_, status_);
}

void TextResultSink::Write(std::span<const Column> batch) {
  const size_t rows = batch.front().size();
  for (size_t row = 0; row < rows; ++row) {
    channel_.Send([&](PayloadWriter& payload) {
      for (const Column& column : batch) {
        if (column.IsNull(row) || column.type().is_sketch()) {
          payload.Byte(kNullValue);
        } else if (column.type().is_text()) {
          payload.CountedString(column.GetString(row));
        } else {
          value_text_.clear();
          PrintValue(column, row, value_text_);
          payload.CountedString(value_text_);
        }
      }
    });
  }
}

void FieldListSink::Begin(std::span<const ResultColumn> columns) {
  for (const ResultColumn& column : columns) {
    channel_.Send([&](PayloadWriter& payload) {
      WriteColumnDefinition(column, table_, payload);
      payload.Byte(kNullValue);  // The column's default.
    });
  }
}

}  // namespace thetis::mysql
