#pragma once

#include "query/lowering/term.h"

// Conversions of terms between types. The rules are in docs/queries.md.
namespace thetis::query {

// The type that holds values of both, as the result of a CASE or a UNION must.
Type CommonType(const Type& left, const Type& right);
// Takes `shape` into a running common shape, which starts as an untyped NULL.
void MergeShape(const Shape& shape, Shape& common);

// CAST: what does not convert becomes NULL, and text for a VARIANT is parsed.
Term Cast(Term term, const Type& type);
// To a common type: a number that overflows it is an error, and text for a VARIANT stays text.
Term Coerce(Term term, const Type& type);
// The same, but text that meets whole documents, and no path, is parsed.
Term Conform(Term term, const Shape& common);
// Conforms the terms to their common shape and returns that.
Shape Unify(Terms& terms);

// These coerce their results to a common type.
Term Coalesce(Terms terms);
// The result for the first condition that holds. One more result than conditions: the last is ELSE.
Term Choose(Nodes conditions, Terms results);

// Whether `term` is a constant that `type` holds exactly.
bool IsConstantOf(const Term& term, const Type& type);

Node AsCondition(Term term);
// Text and VARIANT become DOUBLE, a date becomes its digits, and a BOOLEAN becomes 0 or 1.
Term AsNumber(Term term);
Term AsTemporal(Term term);

// base[index], of a VARIANT, an ARRAY, a MAP or a STRUCT.
Term Subscript(Term base, Term index);
// The value at `path` in a VARIANT, cast to `type`.
Term ReadPath(Term document, const Path& path, const Type& type);
// A value that is NULL exactly where `term` is. For a stored document, it spares building that.
Term Presence(Term term);

// Fails unless values of `type` can be compared, grouped and sorted.
void CheckComparable(const Type& type);
// What to group or deduplicate by. Only for a VARIANT is that not the term itself.
Term ToKey(Term term);
// What to sort by: the same, except for an ARRAY, in which the executor would put NULL last.
Term ToSortKey(Term term);
// A value of the given shape that has this key.
Term FromKey(Term key, const Shape& shape);
// The same value, in a form that has the same bytes as every value equal to it.
Term Canonical(Term term);

}  // namespace thetis::query
