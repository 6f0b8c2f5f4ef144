#include "variant/document_shredder.h"

#include <span>
#include <utility>

namespace thetis {
namespace {

using Member = MemberList::Member;

constexpr size_t kEntriesToPrefetch = 128;
constexpr LeafTag kOverriddenTag = MemberList::kObjectTag + 1;

bool MakesEntry(const Member& member) { return member.tag < MemberList::kObjectTag; }

// Drops a member, and all under it, for a later one with the same path.
void Override(std::span<Member> members, uint32_t member) {
  members[member].tag = kOverriddenTag;
  for (uint32_t next = member + 1; members[next].parent >= member; ++next) {
    members[next].tag = kOverriddenTag;
  }
}

}  // namespace

void DocumentShredder::AddListed() {
  using Entry = ShreddedDocuments::Entry;
  const std::span<Member> members = list_.members();
  const size_t path_bytes_before = documents_.paths.memory_bytes();
  for (Member& member : members.subspan(1)) member.node = table_.Guess(member.step);

  // Every member is written, and the next overwrites it unless it is a leaf. The arena's padding
  // takes a last extra write.
  Entry* const entries = documents_.AllocateEntries(list_.leaf_count());
  Entry* next = entries;
  const auto add_entry = [&next](const Member& member, uint32_t path) {
    __builtin_prefetch(next + kEntriesToPrefetch, 1);
    *next = {.word = member.word, .path = path, .tag = member.tag};
    next += MakesEntry(member) ? 1 : 0;
  };
  add_entry(members[0], 0);
  table_.node(0).uses += next - entries;

  const uint32_t seen = std::exchange(members_seen_, members_seen_ + members.size());
  bool has_repeats = false;
  for (uint32_t index = 1; index < members.size(); ++index) {
    Member& member = members[index];
    member.node = table_.Intern(members[member.parent].node, member.step, member.node);
    PathTable::Node& node = table_.node(member.node);
    if (node.last_seen > seen) [[unlikely]] {
      Override(members, node.last_seen - seen);
      has_repeats = true;
    }
    node.last_seen = seen + index;
    node.uses += MakesEntry(member) ? 1 : 0;
    add_entry(member, node.path);
  }
  if (has_repeats) {
    next = entries;
    for (const Member& member : members) add_entry(member, table_.node(member.node).path);
  }
  table_.EndDocument();

  const auto count = static_cast<uint32_t>(next - entries);
  const size_t weight = (count * sizeof(Entry)) + list_.leaf_bytes() +
                        (documents_.paths.memory_bytes() - path_bytes_before);
  documents_.rows.push_back(
      {.first = entries, .count = count, .weight_bytes = static_cast<uint32_t>(weight)});
}

void DocumentShredder::AddJson(simdjson::ondemand::value value, size_t depth) {
  list_.ListJson(value, depth);
  AddListed();
}

void DocumentShredder::AddEncoded(std::string_view encoded) {
  list_.ListEncoded(VariantView(encoded));
  AddListed();
}

ShreddedDocuments DocumentShredder::Finish() {
  documents_.path_uses = table_.TakeUses();
  return std::move(documents_);
}

}  // namespace thetis
