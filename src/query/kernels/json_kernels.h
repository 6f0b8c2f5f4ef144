#pragma once

#include "query/kernels/kernel.h"

// A document is a JSON or a VARIANT, and a path is a STRING that variant/json_path.h reads.
namespace thetis::query {

// (document, paths...): what they match, cast to the result's type. Several paths or a wildcard
// give an array. NULL if nothing matches, and for a null in a VARIANT.
extern const Kernel kJsonExtract;
// (document, path): the name of the kind of value that kJsonExtract finds.
extern const Kernel kJsonType;
// (document, path): whether it matches.
extern const Kernel kJsonExists;

// (STRING): the JSON that it spells. Other text is an error.
extern const Kernel kJsonParse;
// (STRING): 1 if it is JSON, otherwise 0, as an INT.
extern const Kernel kJsonValid;

}  // namespace thetis::query
