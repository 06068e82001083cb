#include "compare/place.h"

#include <algorithm>

#include "base/format.h"

namespace sheen::compare {
namespace {

std::string path_to(const std::vector<reflection::Member>& members, uint32_t byte) {
  for (const reflection::Member& member : members) {
    const reflection::Type& type = member.type;
    if (byte < member.offset || byte - member.offset >= type.size) continue;
    byte -= member.offset;
    std::string path = '.' + member.name;
    if (!type.extents.empty() && type.stride != 0) {
      path += format("[{}]", byte / type.stride);
      byte %= type.stride;
    }
    if (type.kind == reflection::Type::Kind::Scalar) return path;
    if (type.kind != reflection::Type::Kind::Vector) return path + path_to(type.members, byte);
    return path + format("[{}]", byte / size_of(type.scalar));
  }
  return format(" byte {}", byte);
}

}  // namespace

uint32_t Owners::intern(const Owner& owner) {
  const auto index = static_cast<uint32_t>(std::ranges::find(owners_, owner.key, &Owner::key) - owners_.begin());
  if (index == size()) {
    owners_.push_back(owner);
    owners_.push_back({.name = owner.name, .kind = OwnerKind::Counter, .is_array = owner.is_array});
  }
  return index;
}

std::string Owners::describe(const Place& place) const {
  const Owner& owner = owners_[place.owner];
  std::string text = owner.is_array ? format("{}[{}]", owner.name, place.element) : owner.name;
  switch (owner.kind) {
    case OwnerKind::Bytes:
      return text + (owner.layout != nullptr ? path_to(owner.layout->members, place.at[0]) : path_to({}, place.at[0]));
    case OwnerKind::Elements: return text + format("[{}] byte {}", place.at[1], place.at[0]);
    case OwnerKind::Counter: return text + "'s counter";
    case OwnerKind::Discard: return text;
    case OwnerKind::Varying:
      if (owner.dimensions > 1) text += format("[{}]", place.at[0]);
      return format("{}.{}", text, "xyzw"[place.at[1] % 4]);
    case OwnerKind::Texels: break;
  }
  for (uint32_t i = 0; i < owner.dimensions; ++i)
    text += format("{}{}", i == 0 ? "[" : ", ", static_cast<int32_t>(place.at[i]));
  text += format("].{}", "rgba"[place.at[3] % 4]);
  return place.at[3] < 4 ? text : text + format(" of mip or sample {}", place.at[3] / 4);
}

}  // namespace sheen::compare
