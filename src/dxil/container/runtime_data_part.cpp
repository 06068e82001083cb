// RDAT: what a runtime needs to know of a library. Validators write it again and compare the bytes, so even the order
// in which strings and lists are added is fixed.
#include <algorithm>
#include <string>

#include "base/hash_index.h"
#include "dxil/container/container.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kNoList = UINT32_MAX;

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

// A table, in which equal rows are stored once.
class Records {
 public:
  uint32_t add(const std::vector<uint32_t>& row) {
    stride_ = count_of(row) * 4;
    return rows_.add(row) / stride_;
  }

  Bytes table() const {
    Bytes bytes;
    if (stride_ != 0) append_words(bytes, {count_of(rows_.bytes) / stride_, stride_});
    append(bytes, rows_.bytes);
    return bytes;
  }

 private:
  Pool rows_;
  uint32_t stride_ = 0;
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
    std::vector<uint32_t> row{string(function.symbol),
                              string(unmangled(function.symbol)),
                              sorted_list(resources),
                              sorted_list(callees),
                              stage,
                              function.ray_data_bytes,
                              function.attribute_bytes,
                              static_cast<uint32_t>(features),
                              static_cast<uint32_t>(features >> 32) |
                                  (function.takes_derivatives ? kTakesDerivatives : 0) |
                                  (function.needs_group ? kNeedsGroup : 0),
                              function.stages,
                              stage << 16 | 6 << 4 | function.least_minor};
    if (library_.whole.validator_minor >= 8) {
      const uint32_t is_program_entry = function.settings.node.is_program_entry ? 1 : 0;
      row.push_back(least_lanes | std::max(least_lanes, most_lanes) << 8 | is_program_entry << 16);
      row.push_back(function.stage == ir::Stage::Node ? add_node(library_.shaders[function.shader.value_or(0)].shader)
                                                      : kNoList);
    }
    functions_.add(row);
  }

  uint32_t node_id(std::string_view name, uint32_t index) { return node_ids_.add({string(name), index}); }
  uint32_t triple(const std::array<uint32_t, 3>& sides) { return list({sides.begin(), sides.end()}); }

  uint32_t add_port(const Port& port) {
    enum : uint8_t { kNode = 1, kMaxRecords, kSharedLimit, kRecordSize, kGrid, kArraySize, kSparse, kAlignment };
    const ir::NodePort& declared = port.declared;
    std::vector<uint32_t> attributes;
    const auto add = [&](uint32_t kind, uint32_t value) { attributes.push_back(port_attributes_.add({kind, value})); };
    if (declared.is_output) {
      add(kNode, node_id(declared.node, declared.node.empty() ? 0 : declared.node_index));
      add(kArraySize, declared.array_size);
    }
    if (declared.max_records != 0) add(kMaxRecords, declared.max_records);
    if (declared.shares_limit_with) add(kSharedLimit, *declared.shares_limit_with);
    if (declared.is_sparse) add(kSparse, 1);
    if (port.record_bytes != 0) {
      const GridField& grid = port.grid;
      add(kRecordSize, port.record_bytes);
      if (grid.components != 0)
        add(kGrid, (grid.offset & UINT16_MAX) | grid.components << 16 | grid.component_type << 18);
      add(kAlignment, port.record_alignment);
    }
    return ports_.add({port.flags, list(attributes)});
  }

  uint32_t add_ports(const Shader& shader, bool are_outputs) {
    std::vector<uint32_t> rows;
    for (const Port& port : shader.ports) {
      if (port.declared.is_output == are_outputs) rows.push_back(add_port(port));
    }
    return list(rows);
  }

  uint32_t add_node(const Shader& shader) {
    enum : uint8_t { kNode = 1, kThreads, kSharedInput, kGrid, kRecursion, kRootTable, kMaxGrid };
    const ir::NodeSettings& node = shader.settings.node;
    std::vector<uint32_t> attributes;
    const auto add = [&](uint32_t kind, uint32_t value) { attributes.push_back(node_attributes_.add({kind, value})); };
    if (!node.name.empty()) add(kNode, node_id(node.name, node.index));
    add(kThreads, triple(shader.settings.threads));
    if (node.root_table_index) add(kRootTable, *node.root_table_index);
    if (!node.shared_input.empty()) add(kSharedInput, node_id(node.shared_input, node.shared_input_index));
    if (node.grid[0] != 0) add(kGrid, triple(node.grid));
    if (node.max_recursion != 0) add(kRecursion, node.max_recursion);
    if (node.max_grid[0] != 0) add(kMaxGrid, triple(node.max_grid));
    const uint32_t all = list(attributes);
    const uint32_t inputs = add_ports(shader, false);
    return nodes_.add(
        {static_cast<uint32_t>(node.launch), shader.group_shared_bytes, all, add_ports(shader, true), inputs});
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

  uint32_t add_subobject(const ir::Subobject& subobject, const Bytes& root_signature) {
    using enum ir::SubobjectKind;
    const uint32_t kind = kSubobjectNumbers[static_cast<size_t>(subobject.kind)];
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
    enum : uint8_t {
      kStrings = 1,
      kLists,
      kResources,
      kFunctions,
      kBlobs,
      kSubobjects,
      kNodeIds,
      kPortAttributes,
      kNodeAttributes,
      kPorts,
      kNodes
    };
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
    add(kResources, resources_.table());
    add(kFunctions, functions_.table());
    add(kLists, lists_.bytes);
    add(kBlobs, blobs_.bytes);
    add(kSubobjects, subobjects_.table());
    add(kNodeIds, node_ids_.table());
    add(kNodeAttributes, node_attributes_.table());
    add(kPortAttributes, port_attributes_.table());
    add(kPorts, ports_.table());
    add(kNodes, nodes_.table());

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
  Records node_ids_;
  Records node_attributes_;
  Records port_attributes_;
  Records ports_;
  Records nodes_;
};

}  // namespace

Bytes runtime_data_part(const ir::Module& module, const Library& library) {
  return RuntimeDataWriter(module, library).run();
}

}  // namespace sheen::dxil
