#pragma once

#include "query/kernels/kernel.h"

namespace thetis::query {

// (STRING): the address, as the result's type IPV4 or IPV6. Other text is an error.
extern const Kernel kParseAddress;
// (STRING): whether it is an address.
extern const Kernel kIsIpv4Text;
extern const Kernel kIsIpv6Text;
// (LARGEINT): the text of the IPv4 address with that number, or NULL if there is none.
extern const Kernel kIpv4TextOfNumber;
// (STRING address, STRING range such as 10.0.0.0/8): a BOOLEAN. Other text is an error.
extern const Kernel kIsAddressInRange;

}  // namespace thetis::query
