#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/column.h"

// IPV4 and IPV6 values.
namespace thetis {

// An address as the number that its bytes make, first byte highest. `family` is kIpv4 or kIpv6.
std::optional<UInt128> ParseAddress(std::string_view text, TypeId family);
void AppendAddress(UInt128 address, TypeId family, std::string& out);

UInt128 LoadAddress(const Column& column, size_t row);
void StoreAddress(Column& column, size_t row, UInt128 address);

// ::ffff:a.b.c.d
constexpr UInt128 MapToIpv6(UInt128 ipv4) { return (UInt128{0xFFFF} << 32U) | ipv4; }

constexpr int AddressBits(TypeId family) { return family == TypeId::kIpv4 ? 32 : 128; }

}  // namespace thetis
