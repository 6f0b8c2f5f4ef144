#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "query/kernels/kernel.h"
#include "variant/variant_builder.h"

namespace thetis::query {

// (VARIANT, keys...): the value under the keys, cast to the result's type as a scan would.
extern const Kernel kExtractPath;
// (VARIANT, BIGINT): an array's element, counting from 1, or from -1 at the end.
extern const Kernel kExtractElement;

// (STRING): the text parsed as JSON. On bad text the first fails and the second gives NULL.
extern const Kernel kParseJson;
extern const Kernel kTryParseJson;
// (any other type): the value as EncodeAsVariant gives it.
extern const Kernel kToVariant;

// (VARIANT): its key, and back. See variant/variant_key.h.
extern const Kernel kToValueKey;
extern const Kernel kFromValueKey;

// (VARIANT): the number that it is, that its string spells or that its boolean stands for, exactly.
extern const Kernel kToVariantNumber;

// A value that is not NULL and no document, as JSON. Nothing if it holds NaN or an infinity.
std::optional<std::string_view> EncodeAsVariant(const Column& column, size_t row,
                                                VariantBuilder& builder);

}  // namespace thetis::query
