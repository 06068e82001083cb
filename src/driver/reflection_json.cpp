// The schema of docs/reflection.md.
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <utf8/checked.h>

#include <iterator>

#include "base/format.h"
#include "driver/reflection_names.h"
#include "ir/interface.h"
#include "sheen/reflect.h"

namespace sheen::reflection {
namespace {

constexpr uint32_t kSchemaVersion = 1;

// The public header cannot include the IR's, so it restates the stages, which are cast from one to the other.
static_assert(static_cast<ir::Stage>(Stage::Library) == ir::Stage::Library &&
              static_cast<ir::Stage>(Stage::Node) == ir::Stage::Node);

class ReflectionWriter {
 public:
  std::string run(const Module& module) {
    json_.SetIndent(' ', 2);
    value(module);
    return format("{}\n", buffer_.GetString());
  }

 private:
  template <class Value>
  void field(const char* key, const Value& contents) {
    json_.Key(key);
    value(contents);
  }
  // Zero, false, and what is empty or absent are left out.
  template <class Value>
  void optional(const char* key, const Value& contents) {
    if constexpr (requires { contents.has_value(); }) {
      if (contents) field(key, *contents);
    } else if constexpr (requires { contents.empty(); }) {
      if (!contents.empty()) field(key, contents);
    } else if (contents != Value{}) {
      field(key, contents);
    }
  }
  template <class Enum, size_t kCount>
  void word(const char* key, Enum choice, const std::string_view (&names)[kCount]) {
    optional(key, names[static_cast<size_t>(choice)]);
  }

  void value(bool flag) { json_.Bool(flag); }
  void value(uint32_t number) { json_.Uint(number); }
  void value(uint64_t number) { json_.Uint64(number); }
  void value(std::string_view text) {
    std::string valid;
    utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    json_.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  }
  void value(const std::vector<uint32_t>& numbers) {
    std::string line;
    for (const uint32_t number : numbers) line += format(line.empty() ? "{}" : ", {}", number);
    line = '[' + line + ']';
    json_.RawValue(line.data(), line.size(), rapidjson::kArrayType);
  }
  template <class Item>
  void value(const std::vector<Item>& items) {
    json_.StartArray();
    for (const Item& item : items) value(item);
    json_.EndArray();
  }
  template <class Record>
  requires std::is_aggregate_v<Record>
  void value(const Record& record) {
    json_.StartObject();
    fields(record);
    json_.EndObject();
  }

  void fields(const Module& module) {
    field("schema", kSchemaVersion);
    word("format", module.format, kFormatNames);
    field("version", format("{}.{}", module.version[0], module.version[1]));
    optional("library", module.is_library);
    optional("creator", module.creator);
    field("entry_points", module.entry_points);
    field("resources", module.resources);
    optional("specialization_constants", module.specialization_constants);
    if (module.statistics.empty()) return;
    json_.Key("statistics");
    json_.StartObject();
    for (const Statistic& statistic : module.statistics) {
      value(statistic.name);
      value(statistic.count);
    }
    json_.EndObject();
  }

  void fields(const EntryPoint& entry) {
    field("name", entry.name);
    if (entry.symbol != entry.name) field("symbol", entry.symbol);
    field("stage", ir::info(static_cast<ir::Stage>(entry.stage)).name);
    if (entry.threads[0] != 0) field("threads", std::vector(entry.threads.begin(), entry.threads.end()));
    optional("work_items", entry.work_items);
    optional("wave_size", entry.wave_size);
    optional("shared_size", entry.shared_size);
    optional("flushes_denormals", entry.flushes_denormals);
    optional("early_depth_stencil", entry.early_depth_stencil);
    word("input_primitive", entry.input_primitive, kPrimitiveNames);
    word("output_primitive", entry.output_primitive, kPrimitiveNames);
    optional("max_vertices", entry.max_vertices);
    optional("max_primitives", entry.max_primitives);
    optional("instances", entry.instances);
    optional("input_control_points", entry.input_control_points);
    optional("output_control_points", entry.output_control_points);
    word("domain", entry.domain, kDomainNames);
    word("partitioning", entry.partitioning, kPartitioningNames);
    word("tessellator_output", entry.tessellator_output, kTessellatorOutputNames);
    optional("features", entry.features);
    field("resources", entry.resources);
    field("inputs", entry.inputs);
    field("outputs", entry.outputs);
    optional(entry.stage == Stage::Mesh ? "primitive_outputs" : "patch_constants", entry.patch_constants);
  }

  void fields(const Varying& varying) {
    field("semantic", varying.semantic);
    field("indices", varying.indices);
    optional("system_value", varying.system_value);
    field("scalar", name_of(varying.scalar));
    field("columns", varying.columns);
    optional("location", varying.location);
    optional("first_column", varying.first_column);
    field("used_columns", varying.used_columns);
    optional("stream", varying.stream);
  }

  void fields(const Resource& resource) {
    field("name", resource.name);
    word("kind", resource.kind, kResourceKindNames);
    word("dimension", resource.dimension, kDimensionNames);
    optional("writable", resource.is_writable);
    optional("counter", resource.has_counter);
    optional("argument_offset", resource.argument_offset);
    optional("space", resource.space);
    optional("slot", resource.slot);
    field("count", resource.count);
    optional("scalar", name_of(resource.scalar));
    word("normalization", resource.normalization, kNormalizationNames);
    optional("components", resource.components);
    optional("samples", resource.samples);
    optional("size", resource.size);
    optional("members", resource.members);
    optional("element", resource.element);
  }

  void fields(const Member& member) {
    field("name", member.name);
    field("offset", member.offset);
    optional("unused", !member.is_used);
    field("type", member.type);
    optional("bit_fields", member.bit_fields);
  }

  void fields(const BitField& bits) {
    field("name", bits.name);
    field("first_bit", bits.first_bit);
    field("width", bits.width);
  }

  void fields(const Type& type) {
    field("name", type.name);
    word("kind", type.kind, kTypeKindNames);
    optional("scalar", name_of(type.scalar));
    if (type.kind == Type::Kind::Matrix) field("rows", type.rows);
    if (type.kind == Type::Kind::Matrix || type.kind == Type::Kind::Vector) field("columns", type.columns);
    optional("row_major", type.is_row_major);
    optional("extents", type.extents);
    optional("stride", type.stride);
    field("size", type.size);
    optional("members", type.members);
  }

  void fields(const SpecializationConstant& constant) {
    field("name", constant.name);
    field("id", constant.id);
    field("scalar", name_of(constant.scalar));
    field("default_bits", constant.default_bits);
  }

  rapidjson::StringBuffer buffer_;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> json_{buffer_};
};

}  // namespace

std::string to_json(const Module& module) { return ReflectionWriter().run(module); }

}  // namespace sheen::reflection
