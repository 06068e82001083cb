#include "instrument/rewrites.h"
#include "instrument/tools.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::Scalar;
using ir::ValueId;

class Painter {
 public:
  Painter(ir::Module& module, const ColorOptions& options, Diagnostics& diagnostics)
      : module_(module), types_(module.types), options_(options), diagnostics_(diagnostics) {}

  ValueId rewrite(ir::Builder& builder, ir::Rewriter& copies, const ir::Code& code, ValueId id) {
    const ir::Instruction& it = code[id];
    const PointerPath path = it.op == Op::Store ? path_of(module_, code, it[0]) : PointerPath{};
    if (!path.global || !is_first_target(module_.globals[path.global])) return copies.copy(id);
    ir::TypeId type = module_.globals[path.global].type;
    ValueId is_first = module_.boolean(true);
    uint32_t next = 0;
    for (; types_[type].kind == ir::TypeKind::Array && next < path.indices.size(); type = types_[type].element) {
      is_first =
          builder.binary(Op::And, is_first, builder.compare(Op::Eq, copies[path.indices[next++]], module_.u32(0)));
    }
    if (!types_[type].is_numeric()) {
      diagnostics_.fatal(module_.globals[path.global].loc, "a constant colour cannot replace a row of a matrix");
    }
    const ValueId old = copies[it[1]];
    const ValueId color = make_color(builder, types_[type].scalar);
    ir::ValueList parts = builder.parts(old);
    for (uint32_t i = 0; i < parts.size(); ++i) {
      if (builder[parts[i]].op == Op::Undefined) continue;  // What the shader leaves unwritten stays so.
      const ValueId channel = next < path.indices.size() ? copies[path.indices[next]] : module_.u32(i);
      parts[i] = builder.select(is_first, builder.extract(color, channel), parts[i]);
    }
    builder.store(copies[it[0]], builder.vector(parts));
    return {};
  }

 private:
  static bool is_first_target(const ir::Global& global) {
    return global.space == ir::Space::Output && global.varying.system_value == ir::SystemValue::Target &&
           global.varying.semantic_index == 0;
  }

  ValueId make_color(ir::Builder& builder, Scalar declared) {
    const ir::ScalarInfo& scalar = ir::info(declared);
    ir::ValueList channels;
    for (uint32_t i = 0; i < options_.color.size(); ++i) {
      ValueId value = options_.reads_buffer ? load_channel(builder, i) : module_.real(ir::kF32, options_.color[i]);
      if (!scalar.is_float) {
        const Op op = options_.reads_buffer ? Op::Bitcast : options_.color[i] < 0 ? Op::FToS : Op::FToU;
        value = builder.convert(op, Scalar::U32, value);
      }
      if (declared == Scalar::Bool) {
        value = builder.compare(Op::Ne, value, module_.u32(0));
      } else {
        value = builder.convert(scalar.is_float ? Op::FConvert : Op::UConvert, scalar.value, value);
      }
      channels.push_back(value);
    }
    return builder.vector(channels);
  }

  ValueId load_channel(ir::Builder& builder, uint32_t channel) {
    if (!buffer_) {
      constexpr std::string_view kName = "PIX_ConstantColorCBName";
      const ir::Field field{"color", types_.vector(Scalar::F32, 4)};
      const ir::TypeId contents =
          types_.add_struct({"PIX_ConstantColorCB_Type", module_.arena.copy(std::span(&field, 1))});
      buffer_ = tools_resource(module_, kName, {.kind = ir::ResourceKind::ConstantBuffer, .element = contents});
    }
    const ValueId handle = builder.load(module_.address(buffer_));
    const ir::TypeId contents = types_.resource_of(builder.type_of(handle)).element;
    ValueId row = builder.emit(Op::Contents, types_.pointer(ir::Space::Uniform, contents), {handle});
    // A container that has been through this pass already has the buffer, as rows of words.
    while (!types_[types_[builder.type_of(row)].element].is_numeric()) row = builder.access(row, 0);
    return builder.convert(Op::Bitcast, Scalar::F32, builder.load(builder.access(row, channel)));
  }

  ir::Module& module_;
  ir::Types& types_;
  const ColorOptions& options_;
  Diagnostics& diagnostics_;
  ir::GlobalId buffer_;
};

}  // namespace

void constant_color(ir::Module& module, const ColorOptions& options, Diagnostics& diagnostics) {
  Painter painter(module, options, diagnostics);
  for (ir::Function& function : module.functions) {
    rewrite_function(module, function,
                     [&](ir::Builder& builder, ir::Rewriter& copies, ValueId id, const ir::Instruction&) {
                       return painter.rewrite(builder, copies, function.code, id);
                     });
  }
}

}  // namespace sheen::instrument
