#include "query/kernels/address_kernels.h"

#include <absl/strings/numbers.h>

#include <optional>
#include <string>

#include "types/address.h"
#include "types/text.h"

namespace thetis::query {
namespace {

void Parse(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    const std::string_view text = batch.arguments[0].GetString(row);
    const Conversion result = SetFromText(batch.result, row, text, Fit::kExact);
    if (result == Conversion::kOk) continue;
    Fail(ErrorCode::kBadValue, "{}. Use the function that ends in _or_null to get NULL instead.",
         DescribeFailure(result, text, batch.result.type()));
  }
}

template <TypeId Family>
void IsAddressText(const KernelBatch& batch) {
  for (const uint32_t row : batch.rows) {
    batch.result.values<int8_t>()[row] =
        ParseAddress(batch.arguments[0].GetString(row), Family) ? 1 : 0;
  }
}

void Ipv4TextOfNumber(const KernelBatch& batch) {
  std::string text;
  for (const uint32_t row : batch.rows) {
    const Int128 number = batch.arguments[0].values<Int128>()[row];
    if (number < 0 || number > UINT32_MAX) {
      batch.result.SetNull(row);
      continue;
    }
    text.clear();
    AppendAddress(number, TypeId::kIpv4, text);
    batch.result.SetString(row, text);
  }
}

TypeId FamilyOf(std::string_view text) {
  return text.contains(':') ? TypeId::kIpv6 : TypeId::kIpv4;
}

struct Range {
  explicit Range(std::string_view text) : family(FamilyOf(text)) {
    const size_t slash = text.find('/');
    const std::optional<UInt128> address = ParseAddress(text.substr(0, slash), family);
    int prefix = 0;
    if (!address || slash == std::string_view::npos ||
        !absl::SimpleAtoi(text.substr(slash + 1), &prefix) || prefix < 0 ||
        prefix > AddressBits(family)) {
      Fail(ErrorCode::kBadValue,
           "\"{}\" is not a range of addresses. Write it like 10.0.0.0/8 or 2001:db8::/32.",
           Excerpt(text));
    }
    network = *address;
    mask = prefix == 0 ? 0 : ~UInt128{0} << (AddressBits(family) - prefix);
  }

  TypeId family;
  UInt128 network = 0;
  UInt128 mask = 0;
};

void IsAddressInRange(const KernelBatch& batch) {
  std::optional<Range> range;
  std::string_view range_text;
  for (const uint32_t row : batch.rows) {
    if (!range || batch.arguments[1].GetString(row) != range_text) {
      range_text = batch.arguments[1].GetString(row);
      range.emplace(range_text);
    }
    const std::string_view text = batch.arguments[0].GetString(row);
    const std::optional<UInt128> address = ParseAddress(text, FamilyOf(text));
    if (!address) {
      Fail(ErrorCode::kBadValue,
           "\"{}\" is not an IP address. Filter with is_ipv4_string or is_ipv6_string first.",
           Excerpt(text));
    }
    batch.result.values<int8_t>()[row] =
        FamilyOf(text) == range->family && ((*address ^ range->network) & range->mask) == 0 ? 1 : 0;
  }
}

}  // namespace

const Kernel kParseAddress{"address in ", Parse};
const Kernel kIsIpv4Text{"is_ipv4_string", IsAddressText<TypeId::kIpv4>};
const Kernel kIsIpv6Text{"is_ipv6_string", IsAddressText<TypeId::kIpv6>};
const Kernel kIpv4TextOfNumber{"ipv4_num_to_string", Ipv4TextOfNumber};
const Kernel kIsAddressInRange{"is_ip_address_in_range", IsAddressInRange};

}  // namespace thetis::query
