// RDAT: what a runtime needs to know of a library. Validators write it again and compare the bytes, so even the order
// in which strings and lists are added is fixed.
#include <algorithm>
#include <string>

#include "base/hash_index.h"
#include "dxil/container/container.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kNoList = UINT32_MAX;

std::string_view unmangled(std::string_view symbol) {
  return symbol.starts_with("\1?") ? symbol.substr(2, symbol.find('@') - 2) : symbol;
}

// Items end to end, of which equal ones are stored once.
class Pool {
 public:
  // Gives the offset in bytes.
  template <class Container>
  uint32_t add(const Container& items) {
    const std::string_view wanted(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(*items.data()));
    const auto matches = [&](ItemId id) {
      return std::string_view(bytes).substr(items_[id].offset, items_[id].size) == wanted;
    };
    const ItemId id = index_.intern(std::hash<std::string_view>{}(wanted), matches, [&] {
      const Item item{count_of(bytes), count_of(wanted)};
      bytes += wanted;
      return items_.add(item);
    });
    return items_[id].offset;
  }

  std::string bytes;

 private:
  struct Item {
    uint32_t offset;
    uint32_t size;
  };
  using ItemId = Id<Item>;

  Table<ItemId, Item> items_;
  HashIndex<ItemId> index_;
};

struct Records {
  void add(std::initializer_list<uint32_t> row) {
    if (words.empty()) words = {0, count_of(row) * 4};
    ++words[0];
    words.insert(words.end(), row);
  }

  std::vector<uint32_t> words;  // The count, the stride, and the rows.
};

class RuntimeDataWriter {
 public:
  RuntimeDataWriter(const ir::Module& module, const Library& library)
      : module_(module), library_(library), rows_(module.globals.size()) {}

  Bytes run() {
    string("");
    add_resources();
    for (const LibraryFunction& function : library_.functions) {
      for (const std::string_view callee : function.external_calls) string(callee);
    }
    for (const LibraryFunction& function : library_.functions) add_function(function);
    for (size_t i = 0; i < module_.subobjects.size(); ++i)
      add_subobject(module_.subobjects[i], library_.root_signatures[i]);
    return finish();
  }

 private:
  uint32_t string(std::string_view text) { return strings_.add(std::string(text) + '\0'); }
  uint32_t list(std::vector<uint32_t> items) {
    items.insert(items.begin(), count_of(items));
    return lists_.add(items) / 4;
  }
  uint32_t sorted_list(std::vector<uint32_t> items) {
    std::ranges::sort(items);
    return items.empty() ? kNoList : list(std::move(items));
  }

  void add_resources() {
    using enum ResourceClass;
    const auto bit = [](bool is_set, uint32_t position) { return is_set ? 1U << position : 0U; };
    uint32_t row = 0;
    for (const ResourceClass wanted : {Cbv, Sampler, Srv, Uav}) {
      for (const Resource& resource : library_.whole.resources) {
        if (resource.resource_class != wanted) continue;
        rows_[resource.global] = row++;
        const uint32_t flags = bit(resource.coherence == Coherence::Global, 0) |
                               bit(resource.coherence == Coherence::Reorder, 5) | bit(resource.has_counter, 1) |
                               bit(resource.type.access == ir::ResourceAccess::RasterizerOrdered, 2) |
                               bit(resource.has_64bit_atomics, 4);
        resources_.add({static_cast<uint32_t>(wanted), kind_info(resource.type.kind).number, resource.id,
                        resource.space, resource.first, resource.last(), string(module_.globals[resource.global].name),
                        wanted == Uav ? flags : 0});
      }
    }
  }

  void add_function(const LibraryFunction& function) {
    constexpr uint32_t kTakesDerivatives = 1 << 8;
    constexpr uint32_t kNeedsGroup = 1 << 9;
    std::vector<uint32_t> resources;
    for (const ir::GlobalId id : function.resources) resources.push_back(rows_[id]);
    std::vector<uint32_t> callees;
    for (const std::string_view callee : function.external_calls) callees.push_back(string(callee));
    const uint64_t features = features_of(function.flags);
    const auto stage = static_cast<uint32_t>(function.stage);
    const auto& [least_lanes, most_lanes, preferred_lanes] = function.settings.wave_size;
    functions_.add({string(function.symbol), string(unmangled(function.symbol)), sorted_list(resources),
                    sorted_list(callees), stage, function.ray_data_bytes, function.attribute_bytes,
                    static_cast<uint32_t>(features),
                    static_cast<uint32_t>(features >> 32) | (function.takes_derivatives ? kTakesDerivatives : 0) |
                        (function.needs_group ? kNeedsGroup : 0),
                    function.stages, stage << 16 | 6 << 4 | function.least_minor,
                    least_lanes | std::max(least_lanes, most_lanes) << 8, kNoList});
  }

  std::vector<uint32_t> export_names(std::string_view text) {
    std::vector<uint32_t> names;
    while (!text.empty()) {
      const std::string_view name = text.substr(0, text.find(';'));
      text.remove_prefix(std::min(name.size() + 1, text.size()));
      if (!name.empty()) names.push_back(string(name));
    }
    return names;
  }

  void add_subobject(const ir::Subobject& subobject, const Bytes& root_signature) {
    using enum ir::SubobjectKind;
    constexpr uint32_t kNumbers[] = {0, 1, 2, 8, 9, 10, 12, 11, 11};  // By ir::SubobjectKind.
    const uint32_t kind = kNumbers[static_cast<size_t>(subobject.kind)];
    const uint32_t name = string(subobject.name);
    const auto& [first, second, third] = subobject.strings;
    switch (subobject.kind) {
      case GlobalRootSignature:
      case LocalRootSignature:
        return subobjects_.add({kind, name, blobs_.add(root_signature), count_of(root_signature), 0, 0});
      case Association: return subobjects_.add({kind, name, string(first), list(export_names(second)), 0, 0});
      case TriangleHitGroup:
      case ProceduralHitGroup:
        return subobjects_.add(
            {kind, name, subobject.kind == ProceduralHitGroup ? 1U : 0U, string(first), string(second), string(third)});
      default: return subobjects_.add({kind, name, subobject.numbers[0], subobject.numbers[1], 0, 0});
    }
  }

  Bytes finish() const {
    enum : uint8_t { kStrings = 1, kLists, kResources, kFunctions, kBlobs, kSubobjects };
    constexpr uint32_t kFormatVersion = 0x10;
    std::vector<uint32_t> offsets;
    Bytes sections;
    const auto add = [&](uint32_t type, const auto& items) {
      if (items.empty()) return;
      offsets.push_back(count_of(sections));
      append_words(sections, {type, round_up(static_cast<uint32_t>(items.size() * sizeof(items[0])), 4)});
      append(sections, items);
      pad_to_word(sections);
    };
    add(kStrings, strings_.bytes);
    add(kResources, resources_.words);
    add(kFunctions, functions_.words);
    add(kLists, lists_.bytes);
    add(kBlobs, blobs_.bytes);
    add(kSubobjects, subobjects_.words);

    Bytes bytes;
    append_words(bytes, {kFormatVersion, count_of(offsets)});
    for (const uint32_t offset : offsets) append_words(bytes, {offset + 4 * (2 + count_of(offsets))});
    append(bytes, sections);
    return bytes;
  }

  const ir::Module& module_;
  const Library& library_;
  Table<ir::GlobalId, uint32_t> rows_;  // In `resources_`.
  Pool strings_;
  Pool lists_;
  Pool blobs_;
  Records resources_;
  Records functions_;
  Records subobjects_;
};

}  // namespace

Bytes runtime_data_part(const ir::Module& module, const Library& library) {
  return RuntimeDataWriter(module, library).run();
}

}  // namespace sheen::dxil
