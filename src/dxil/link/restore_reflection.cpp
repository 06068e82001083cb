#include <algorithm>
#include <deque>
#include <set>

#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/link.h"
#include "dxil/link/importer.h"
#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/read/function_view.h"
#include "dxil/reflect/annotations.h"

namespace sheen::dxil {
namespace linking {
namespace {

using bitcode::MetadataId;
using bitcode::TypeId;
using bitcode::Value;

// Of an index that varies, the constant part, which leads into the array that it indexes.
uint64_t constant_part(const FunctionView& view, Value index, uint32_t depth = 0) {
  constexpr uint32_t kDeepest = 8;
  const lifting::Step* step = view.definition(index);
  if (step == nullptr) return view.program.bits(index).value_or(0);
  const bool adds = step->code == bitcode::InstructionCode::Binary && depth < kDeepest &&
                    (step->operands[2] == bitcode::BinaryCode::Add || step->operands[2] == bitcode::BinaryCode::Or);
  return adds ? constant_part(view, step->operands[0], depth + 1) + constant_part(view, step->operands[1], depth + 1)
              : 0;
}

// The offsets of the halves of words that the code reads, by resource.
std::vector<std::set<uint32_t>> offsets_read(const Program& program) {
  const std::vector<DeclaredResource> resources = declared_resources(program);
  std::vector<std::set<uint32_t>> offsets(resources.size());
  for (uint32_t i = 0; i < program.module.functions.size(); ++i) {
    if (program.module.functions[i].body.block_count == 0) continue;
    const FunctionView view(program, i);
    for (const lifting::Step& step : view.structure.steps()) {
      const lifting::Step* load =
          step.code == bitcode::InstructionCode::ExtractValue ? view.definition(step.operands[0]) : nullptr;
      if (!view.calls(load, DxOp::CBufferLoadLegacy) && !view.calls(load, DxOp::BufferLoad)) continue;
      const bitcode::Operands arguments = FunctionView::arguments_of(*load);
      const DeclaredResource* buffer = view.resource_of(arguments[0], resources);
      if (buffer == nullptr) continue;
      const uint32_t bytes =
          view.calls(load, DxOp::BufferLoad) ? 4 : kRowBytes / program.part_count(view.type_of(load->result));
      const auto start =
          static_cast<uint32_t>(constant_part(view, arguments[1])) * kRowBytes + step.operands[1].index() * bytes;
      for (uint32_t half = 0; half < bytes; half += 2) offsets[buffer - resources.data()].insert(start + half);
    }
  }
  return offsets;
}

struct ReflectionSource {
  ReflectionSource(Program read, Destination& destination)
      : program(std::move(read)),
        resources(declared_resources(program)),
        annotations(program),
        importer(program, destination, [this](Value global) {
          return global.kind() == Value::Kind::Variable
                     ? importer.add_variable(global.index())
                     : importer.add_function(global.index(), program.module.functions[global.index()].name);
        }) {}

  Program program;
  std::vector<DeclaredResource> resources;
  Annotations annotations;
  Importer importer;
};

class ReflectionRestorer {
 public:
  explicit ReflectionRestorer(Program written) : written_(std::move(written), destination_) {}

  void add_library(Program reflection) { libraries_.emplace_back(std::move(reflection), destination_); }

  Bytes run(const Program& code) {
    const Program& written = written_.program;
    const std::vector<std::set<uint32_t>> offsets = offsets_read(code);
    const Node classes(written, "dx.resources");
    for (size_t i = 0; i < written_.resources.size(); ++i) {
      const DeclaredResource& resource = written_.resources[i];
      if (holds_rows(resource.shape.kind) || is_structured(resource.shape.kind))
        restore(resource, classes[static_cast<size_t>(resource.shape.resource_class)][resource.id], offsets[i]);
    }
    module_.triple = written.module.triple;
    module_.data_layout = written.module.data_layout;
    for (uint32_t i = 0; i < written.module.functions.size(); ++i) written_.importer.value({Value::Kind::Function, i});
    for (const auto& [name, nodes] : written.module.named_metadata) {
      if (name == "dx.typeAnnotations") continue;
      std::vector<MetadataId> copies;
      for (const MetadataId node : nodes) copies.push_back(written_.importer.metadata(node));
      module_.named_metadata.push_back({name, module_.arena.copy(copies)});
    }
    if (annotations_.size() > 1) module_.name_metadata("dx.typeAnnotations", {module_.node(annotations_)});
    return program_part(declared_profile(written), bitcode::write(module_));
  }

 private:
  void restore(const DeclaredResource& resource, const Node& record, const std::set<uint32_t>& offsets) {
    constexpr size_t kSymbol = 1;
    const auto is_same = [&](const DeclaredResource& it) {
      return it.name == resource.name && it.shape.kind == resource.shape.kind && it.shape.size == resource.shape.size &&
             it.type;
    };
    for (ReflectionSource& library : libraries_) {
      const auto original = std::ranges::find_if(library.resources, is_same);
      if (original == library.resources.end()) continue;
      annotate(library, original->type, holds_rows(resource.shape.kind) ? &offsets : nullptr);
      TypeId type = library.importer.type(original->type);
      for (uint32_t i = 0; i < original->rank; ++i)
        type = module_.array_type(type, i != 0 ? 1 : resource.count == Resource::kUnbounded ? 0 : resource.count);
      std::vector<MetadataId> fields;
      for (size_t i = 0; i < record.size(); ++i) {
        fields.push_back(i == kSymbol ? module_.value(module_.undefined(module_.pointer_type(type)))
                                      : written_.importer.metadata(record[i].id()));
      }
      return written_.importer.replace(record.id(), module_.node(fields));
    }
  }

  // With `offsets`, it is a buffer's own struct, whose fields say whether they are used.
  void annotate(ReflectionSource& library, TypeId type, const std::set<uint32_t>* offsets = nullptr) {
    const Program& program = library.program;
    while (program[type].code == bitcode::TypeCode::Array) type = program.part(type, 0);
    const std::optional<Node>& annotation = library.annotations.of(type);
    if (!annotation || !annotated_.insert(library.importer.type(type).index).second) return;
    for (uint32_t i = 0; i < program.part_count(type); ++i) annotate(library, program.part(type, i));
    std::vector<MetadataId> fields;
    for (size_t i = 0; i < annotation->size(); ++i) fields.push_back(library.importer.metadata((*annotation)[i].id()));
    for (size_t i = 1; const reflection::Member& member : offsets != nullptr
                                                              ? library.annotations.members(type, Packing::Rows)
                                                              : std::vector<reflection::Member>{}) {
      const auto first = offsets->lower_bound(member.offset);
      fields[i] =
          with_use(library, (*annotation)[i], first != offsets->end() && *first < member.offset + member.type.size);
      ++i;
    }
    annotations_.push_back(module_.value(module_.undefined(library.importer.type(type))));
    annotations_.push_back(module_.node(fields));
  }

  MetadataId with_use(ReflectionSource& library, const Node& tags, bool is_used) {
    constexpr auto kTag = static_cast<uint32_t>(FieldTag::IsUsed);
    std::vector<MetadataId> pairs{module_.value(module_.i32(kTag)),
                                  module_.value(module_.scalar(module_.integer_type(1), is_used ? 1 : 0))};
    for (size_t i = 0; i < tags.size(); ++i) {
      if (tags[i - i % 2].number() != kTag) pairs.push_back(library.importer.metadata(tags[i].id()));
    }
    return module_.node(pairs);
  }

  Destination destination_;
  bitcode::Module& module_ = destination_.module;
  ReflectionSource written_;
  std::deque<ReflectionSource> libraries_;
  std::set<uint32_t> annotated_;
  std::vector<MetadataId> annotations_{module_.value(module_.i32(0))};  // The tag of structs comes first.
};

}  // namespace
}  // namespace linking

std::string restore_reflection(std::string_view bytes, std::span<const LinkInput> libraries, Diagnostics& diagnostics) {
  const Container container(bytes, diagnostics);
  std::optional<Program> written = container.reflection();
  if (!written) return std::string(bytes);
  linking::ReflectionRestorer restorer(std::move(*written));
  for (const LinkInput& library : libraries) {
    if (std::optional<Program> reflection = Container(library.container, diagnostics).reflection())
      restorer.add_library(std::move(*reflection));
  }
  std::vector<Part> parts;
  for (const auto& [code, contents] : container.parts()) {
    parts.push_back(code == "STAT" ? Part{code, restorer.run(read_program(bitcode_of(container.program())))}
                                   : kept_part(code, contents.bytes()));
  }
  const Bytes restored = assemble(parts, is_signed(bytes));
  return {restored.begin(), restored.end()};
}

}  // namespace sheen::dxil
