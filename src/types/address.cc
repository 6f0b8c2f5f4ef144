#include "types/address.h"

#include <arpa/inet.h>

#include <array>
#include <bit>

namespace thetis {
namespace {

constexpr UInt128 kTopBit = UInt128{1} << 127U;

int SocketFamily(TypeId family) { return family == TypeId::kIpv4 ? AF_INET : AF_INET6; }
// An IPv4 address fills only the first bytes of the buffer.
int UnusedBits(TypeId family) { return AddressBits(TypeId::kIpv6) - AddressBits(family); }

}  // namespace

std::optional<UInt128> ParseAddress(std::string_view text, TypeId family) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.contains('\0')) return std::nullopt;
  text.copy(terminated.data(), text.size());
  UInt128 bytes = 0;
  if (inet_pton(SocketFamily(family), terminated.data(), &bytes) != 1) return std::nullopt;
  return std::byteswap(bytes) >> UnusedBits(family);
}

void AppendAddress(UInt128 address, TypeId family, std::string& out) {
  const UInt128 bytes = std::byteswap(address << UnusedBits(family));
  std::array<char, INET6_ADDRSTRLEN> text;
  out += inet_ntop(SocketFamily(family), &bytes, text.data(), text.size());
}

UInt128 LoadAddress(const Column& column, size_t row) {
  if (column.type().id == TypeId::kIpv4) return column.values<int64_t>()[row];
  return static_cast<UInt128>(column.values<Int128>()[row]) ^ kTopBit;
}

void StoreAddress(Column& column, size_t row, UInt128 address) {
  if (column.type().id == TypeId::kIpv4) {
    column.values<int64_t>()[row] = static_cast<int64_t>(address);
  } else {
    column.values<Int128>()[row] = static_cast<Int128>(address ^ kTopBit);
  }
}

}  // namespace thetis
