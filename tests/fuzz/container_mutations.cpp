#include <algorithm>
#include <cstring>

#include "dxil/bitcode/writer.h"
#include "dxil/read/container.h"
#include "sheen/container.h"
#include "tests/fuzz/mutations.h"

namespace sheen::fuzz {
namespace {

namespace bitcode = dxil::bitcode;

void mutate_instruction(bitcode::Module& module, Random& random) {
  std::vector<bitcode::Body*> bodies;
  for (bitcode::Function& function : module.functions) {
    if (!function.body.operands.empty()) bodies.push_back(&function.body);
  }
  if (bodies.empty()) return;
  bitcode::Body& body = *random.pick(bodies);
  bitcode::Operand& changed = random.pick(body.operands);
  if (changed.kind() == bitcode::Operand::Kind::Literal) {
    changed = random.number(changed.index()) % 512;
  } else if (changed.kind() == bitcode::Operand::Kind::Constant && random.below(2) == 0) {
    bitcode::Constant constant = module.constants[changed.index()];
    if (constant.code == bitcode::ConstantCode::Null && module.types[constant.type].code == bitcode::TypeCode::Integer)
      constant.code = bitcode::ConstantCode::Integer;
    constant.bits = random.number(static_cast<uint32_t>(constant.bits));
    changed = module.constant(constant);
  } else if (const bitcode::Operand other = random.pick(body.operands); other.kind() <= bitcode::Operand::Kind::Local) {
    changed = other;
  }
}

void mutate_metadata(bitcode::Module& module, Random& random) {
  if (module.metadata.empty()) return;
  const auto any_node = [&] { return bitcode::MetadataId{random.below(module.metadata.size())}; };
  const bitcode::MetadataId id = any_node();
  bitcode::Metadata node = module.metadata[id];
  if (!node.children.empty()) {
    const std::span<bitcode::MetadataId> children = module.arena.copy(node.children);
    bitcode::MetadataId& child = random.pick(children);
    const uint32_t choice = random.below(8);
    child = choice == 0 ? bitcode::MetadataId{} : choice < 3 ? any_node() : module.value(module.i32(random.number(0)));
    node.children = children.first(children.size() - (choice == 1 ? 1 : 0));
  } else if (!node.fields.empty()) {
    const std::span<uint64_t> fields = module.arena.copy(node.fields);
    uint64_t& field = random.pick(fields);
    field = random.below(2) == 0 ? any_node().index + 1 : random.number(static_cast<uint32_t>(field));
    node.fields = fields;
  } else {
    node = module.metadata[any_node()];
  }
  module.metadata[id] = node;
}

void mutate_type(bitcode::Module& module, Random& random) {
  if (module.types.empty()) return;
  bitcode::Type& type = module.types[bitcode::TypeId{random.below(module.types.size())}];
  if (type.operands.empty()) return;
  const std::span<bitcode::Operand> operands = module.arena.copy(type.operands);
  bitcode::Operand& changed = random.pick(operands);
  changed = random.number(changed.index()) % (1U << bitcode::Operand::kIndexBits);
  type.operands = operands;
}

// False if the part holds no bitcode that can be read.
bool mutate_program(std::string& part, Random& random) try {
  constexpr void (*kMutations[])(bitcode::Module&, Random&) = {mutate_instruction, mutate_instruction, mutate_metadata,
                                                               mutate_metadata, mutate_type};
  Diagnostics ignored;
  dxil::Program program = dxil::read_program(dxil::bitcode_of(dxil::Input(part, ignored)));
  random.pick(kMutations)(program.module, random);
  std::vector<uint32_t> words = bitcode::write(program.module);

  const auto count = static_cast<uint32_t>(words.size());
  const dxil::Input header(part, ignored);
  words.insert(words.begin(), {header.word(0), count + 6, header.word(8), header.word(12), 16, count * 4});
  part.assign(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
  return true;
} catch (const CompileAborted&) {
  return false;
}

}  // namespace

void mutate_container(std::string& container, std::string_view other, Random& random) {
  std::vector<ContainerPart> parts = container_parts(container).value_or(std::vector<ContainerPart>{});
  if (parts.empty()) return mutate_bytes(container, random);
  auto chosen = parts.begin() + random.below(parts.size());
  if (const auto program = std::ranges::find(parts, "DXIL", &ContainerPart::code);
      program != parts.end() && std::ranges::count(parts, "ILDB", &ContainerPart::code) == 0 && random.below(2) == 0) {
    chosen = program;
  }

  std::string contents(chosen->contents);
  const uint32_t choice = random.below(16);
  if (choice == 0) {
    parts.erase(chosen);
  } else if (const auto donors = choice == 1 ? container_parts(other) : std::nullopt; donors && !donors->empty()) {
    parts.insert(parts.begin(), random.pick(*donors));
  } else {
    if (choice < 4 || !mutate_program(contents, random)) mutate_bytes(contents, random);
    chosen->contents = contents;
  }
  container = assemble_container(parts, false);
}

}  // namespace sheen::fuzz
