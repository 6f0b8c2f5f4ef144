#include "variant/member_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "variant/json_tokens.h"
#include "variant/json_walk.h"
#include "variant/path.h"
#include "variant/shredded_documents.h"

namespace thetis {
namespace {

using Token = JsonTokens::Token;

// Tells whether stretches of a text, asked about in order, have a backslash. Few do, so it looks
// well ahead and most answers take one comparison.
class EscapeFinder {
 public:
  explicit EscapeFinder(const JsonTokens& tokens)
      : clean_end_(tokens.text()), text_end_(tokens.text() + *tokens.end()) {}

  [[gnu::always_inline]] bool HasEscape(std::string_view stretch) {
    constexpr size_t kLookAheadBytes = 2048;
    if (stretch.end() <= clean_end_) [[likely]]
      return false;
    const std::string_view ahead =
        std::string_view(stretch.begin(), text_end_).substr(0, stretch.size() + kLookAheadBytes);
    clean_end_ = ahead.begin() + std::min(ahead.find('\\'), ahead.size());
    return clean_end_ < stretch.end();
  }

 private:
  const char* clean_end_;
  const char* text_end_;
};

// What is between the quotes of the string at `token`. Only white space parts it from the next.
[[gnu::always_inline]] inline std::string_view RawString(const char* text, Token token) {
  const char* quote = text + token[1] - 1;
  while (*quote != '"') [[unlikely]]
    --quote;
  return {text + token[0] + 1, quote};
}

// Whether the value at `token` is an object with members. A token follows it.
[[gnu::always_inline]] inline bool OpensMembers(const char* text, Token token) {
  return text[token[0]] == '{' && text[token[1]] != '}';
}

}  // namespace

MemberList::MemberList(Arena& leaf_arena, const PathTable& table)
    : leaf_arena_(leaf_arena), table_(table), root_(PathTable::Root()) {}

void MemberList::Begin() {
  members_.resize(1);
  members_[0] = {.step = root_};
  leaf_bytes_ = 0;
  object_count_ = 0;
  keys_.Clear();
}

// Called when there is room for no more members than there are.
[[gnu::noinline]] void MemberList::MakeRoom(const char* position) {
  constexpr size_t kLeastRoom = 16;
  if (members_.size() > kMaxDocumentMembers) {
    throw JsonError(ErrorCode::kLimitExceeded,
                    fmt::format("a document has more than {} keys", kMaxDocumentMembers), position);
  }
  const size_t room = std::clamp(2 * members_.size(), kLeastRoom, kMaxDocumentMembers + 1);
  members_.reserve(room);
  strings_.resize(room);
  scalars_.resize(room);
}

PathStep MemberList::StepFor(std::string_view key, uint64_t parent_hash) {
  scratch_.clear();
  AppendEncodedKey(key, scratch_);
  scratch_.pop_back();
  return {keys_.Copy(scratch_), parent_hash};
}

void MemberList::SetLeaf(Member& member, const Leaf& leaf) {
  member.tag = leaf.tag;
  member.word = PackLeaf(leaf, leaf_arena_);
  leaf_bytes_ += leaf.bytes.size();
}

void MemberList::ListEncoded(const VariantView& value) {
  Begin();
  ListEncoded(value, 0);
}

// Gives the newest member its value.
void MemberList::ListEncoded(const VariantView& value, size_t path_bytes) {
  if (value.kind() != VariantView::Kind::kObject || value.size() == 0 ||
      path_bytes > kMaxShreddedObjectPathBytes) {
    SetLeaf(members_.back(), value.ToLeaf(scratch_));
    return;
  }
  const auto object = static_cast<uint32_t>(members_.size() - 1);
  members_[object].tag = kObjectTag;
  ++object_count_;
  for (size_t i = 0, size = value.size(); i < size; ++i) {
    if (members_.size() >= scalars_.size()) MakeRoom(nullptr);
    const PathStep step = StepFor(value.KeyAt(i), members_[object].step.hash());
    table_.Prefetch(step);
    *members_.extend(1) = {.step = step, .parent = object};
    ListEncoded(value.ValueAt(i), path_bytes + step.key_size() + 1);
  }
}

void MemberList::ListJson(simdjson::ondemand::value value, size_t depth) {
  Begin();
  JsonTokens tokens(value);
  if (tokens.first() + 1 < tokens.end() && OpensMembers(tokens.text(), tokens.first()) &&
      depth < kMaxNestingDepth) {
    ListJsonObject(tokens, depth);
  } else {
    SetLeaf(members_[0], ReadLeaf(value, depth));
  }
}

// Scalars are only sorted into two lists here, with no branch, and each list is read afterwards.
// Where keys come in no fixed order, the processor could not predict which kind is next.
void MemberList::ListJsonObject(JsonTokens& tokens, size_t depth) {
  const char* const text = tokens.text();
  const Token first = tokens.first();
  const Token end = tokens.end();
  EscapeFinder escapes(tokens);
  members_[0].tag = kObjectTag;
  ++object_count_;
  if (scalars_.empty()) MakeRoom(text + *first);

  // The object that is open.
  uint32_t object = 0;
  uint64_t hash = root_.hash();
  size_t path_bytes = 0;
  ++depth;

  uint32_t count = 1;
  uint32_t string_count = 0;
  uint32_t scalar_count = 0;
  // A key, a colon, a value and what follows it.
  constexpr ptrdiff_t kMemberTokens = 4;
  Token token = first + 1;
  bool closed = false;
  while (end - token >= kMemberTokens && text[token[0]] == '"' && text[token[1]] == ':') {
    if (count == scalars_.size()) [[unlikely]] {
      members_.resize(count);
      MakeRoom(text + *token);
    }
    Member& member = members_[count];
    member.parent = object;
    // A key with no backslash has no control character, so it needs no escape of either kind.
    if (const std::string_view key = RawString(text, token); escapes.HasEscape(key)) [[unlikely]] {
      member.step = StepFor(tokens.Unescape(text + *token), hash);
    } else {
      member.step = PathStep(key, hash);
    }
    table_.Prefetch(member.step);

    token += 2;
    if (const char kind = text[*token]; kind != '{' && kind != '[') {
      const Pending pending{.member = count, .token = static_cast<uint32_t>(token - first)};
      strings_[string_count] = pending;
      scalars_[scalar_count] = pending;
      string_count += uint32_t{kind == '"'};
      scalar_count += uint32_t{kind != '"'};
      ++token;
    } else if (const size_t bytes = path_bytes + member.step.key_size() + 1;
               OpensMembers(text, token) && bytes <= kMaxShreddedObjectPathBytes &&
               depth < kMaxNestingDepth) {
      member.tag = kObjectTag;
      ++object_count_;
      object = count++;
      hash = member.step.hash();
      path_bytes = bytes;
      ++depth;
      ++token;
      continue;
    } else {
      SetLeaf(member, ReadLeaf(tokens.ValueAt(token), depth));
      token = tokens.AfterValue();
    }
    ++count;

    for (; token < end && text[*token] == '}' && object != 0; ++token, --depth) {
      path_bytes -= members_[object].step.key_size() + 1;
      object = members_[object].parent;
      hash = members_[object].step.hash();
    }
    if (token >= end || text[*token] != ',') {
      closed = token < end && text[*token] == '}';
      break;
    }
    ++token;
  }

  members_.resize(count);
  ReadScalars(tokens, std::span(scalars_).first(scalar_count));
  if (!closed) ThrowJsonError(simdjson::TAPE_ERROR, text + *std::min(token, end));
  ReadStrings(tokens, std::span(strings_).first(string_count));
  tokens.Finish(token + 1);
}

void MemberList::ReadScalars(JsonTokens& tokens, std::span<const Pending> scalars) {
  const char* const text = tokens.text();
  const Token first = tokens.first();
  Member* const members = members_.data();
  for (const Pending pending : scalars) {
    Member& member = members[pending.member];
    const char* const start = text + first[pending.token];
    if (const int64_t integer = ScanShortIntegerMember(start); integer != 0) {
      member.tag = kIntegerTag;
      member.word = integer;
      continue;
    }
    if (StartsJsonNumber(*start)) {
      const JsonNumber number = ReadJsonNumber(start);
      member.tag = number.tag;
      member.word = number.word;
      if (number.form == JsonNumber::Form::kLeaf) [[likely]]
        continue;
    }
    SetLeaf(member, ReadLeaf(tokens.ValueAt(first + pending.token), 0));
  }
}

void MemberList::ReadStrings(JsonTokens& tokens, std::span<const Pending> strings) {
  static_assert(StoredBytes::kPaddingBytes <= simdjson::SIMDJSON_PADDING);
  const char* const text = tokens.text();
  EscapeFinder escapes(tokens);
  for (const Pending pending : strings) {
    const Token token = tokens.first() + pending.token;
    std::string_view string = RawString(text, token);
    if (escapes.HasEscape(string)) string = tokens.Unescape(text + *token);
    Member& member = members_[pending.member];
    member.tag = kStringTag;
    member.word = StoredBytes::CopyPadded(string, leaf_arena_).word();
    leaf_bytes_ += string.size();
  }
}

// Reads any value as one leaf, whose bytes last until the next call.
[[gnu::noinline]] Leaf MemberList::ReadLeaf(simdjson::ondemand::value value, size_t depth) {
  const char* const start = StartOf(value);
  if (StartsJsonNumber(*start)) {
    const JsonNumber number = ReadJsonNumber(start);
    if (number.form == JsonNumber::Form::kLeaf) return number.leaf();
  } else if (*start != '{' && *start != '[') {
    return ReadJsonWord(value);
  }
  builder_.Reset();
  WalkJson(value, depth, builder_);
  return {.tag = kEncodedTag, .bytes = builder_.Finish()};
}

}  // namespace thetis
