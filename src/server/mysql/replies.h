#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "query/result_sink.h"
#include "server/mysql/errors.h"
#include "server/mysql/packet_channel.h"
#include "session/session.h"

// What the server says in the command phase. Everything here queues messages on a channel.
namespace thetis::mysql {

// Status flags.
inline constexpr uint16_t kStatusInTransaction = 1U << 0;
inline constexpr uint16_t kStatusAutocommit = 1U << 1;
inline constexpr uint16_t kStatusMoreResults = 1U << 3;

// How a run of column definitions or rows ends. Clients choose with kClientDeprecateEof.
enum class Framing : uint8_t { kEofPackets, kOkPackets };

void SendOk(PacketChannel& channel, uint16_t status, const StatementResult& result = {});
// May also take the place of a row, which ends the result.
void SendError(PacketChannel& channel, ErrorNumber number, std::string_view message);
// Ends the rows of a result, or a list of fields.
void SendEnd(PacketChannel& channel, Framing framing, uint16_t status, uint16_t warning_count = 0);

// Sends a result set in the text protocol, all but its end.
class TextResultSink final : public ResultSink {
 public:
  TextResultSink(PacketChannel& channel, Framing framing, uint16_t status)
      : channel_(channel), framing_(framing), status_(status) {}

  void Begin(std::span<const ResultColumn> columns) override;
  void Write(std::span<const Column> batch) override;

 private:
  PacketChannel& channel_;
  Framing framing_;
  uint16_t status_;
  std::string value_text_;
};

// Sends a result's columns as the fields of `table`, for COM_FIELD_LIST.
class FieldListSink final : public ResultSink {
 public:
  FieldListSink(PacketChannel& channel, std::string_view table)
      : channel_(channel), table_(table) {}

  void Begin(std::span<const ResultColumn> columns) override;
  void Write(std::span<const Column> /*batch*/) override {}

 private:
  PacketChannel& channel_;
  std::string_view table_;
};

}  // namespace thetis::mysql
