#include "dxil/write/check_mesh.h"

#include "base/small_vector.h"
#include "dxil/write/select.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kMostPayloadBytes = 16 * 1024;
constexpr uint32_t kMostMeshOutputBytes = 32 * 1024;
constexpr uint32_t kMostMeshBytes = 47 * 1024;

class MeshChecker {
 public:
  MeshChecker(const ir::Module& module, const SelectedFunction& entry, const Shader& shader, Diagnostics& diagnostics)
      : module_(module), code_(entry.function->code), graph_(entry.graph), shader_(shader), diagnostics_(diagnostics) {}

  void check_amplification() {
    const ir::ValueId dispatch = only_call(DxOp::DispatchMesh);
    if (!dispatch) return diagnostics_.error(entry_, "an amplification shader must call DispatchMesh");
    if (walk_up_to(dispatch, [](ir::ValueId) {})) {
      diagnostics_.error(loc_of(dispatch), "every path through an amplification shader must call DispatchMesh");
    }
    check_size(loc_of(dispatch), "the payload takes", shader_.payload_bytes, kMostPayloadBytes);
  }

  void check_mesh() {
    const ir::ValueId counts = only_call(DxOp::SetMeshOutputCounts);
    ir::ValueId early;
    walk_up_to(counts, [&](ir::ValueId id) {
      const bool is_output =
          calls(id, DxOp::StoreVertexOutput) || calls(id, DxOp::StorePrimitiveOutput) || calls(id, DxOp::EmitIndices);
      if (is_output && (!early || id.index < early.index)) early = id;
    });
    if (early)
      diagnostics_.error(loc_of(early), "every path to a write of an output must first call SetMeshOutputCounts");

    const Signatures& signatures = shader_.signatures;
    if (const uint32_t rows = signatures.output.rows() + signatures.patch_constant.rows(); rows > kSignatureRows) {
      diagnostics_.error(entry_, "a vertex and a primitive together take {} rows, and the limit is {}", rows,
                         kSignatureRows);
    }
    const uint32_t outputs = bytes_for(signatures.output, shader_.settings.max_vertices) +
                             bytes_for(signatures.patch_constant, shader_.settings.max_primitives);
    check_size(entry_, "the payload takes", shader_.payload_bytes, kMostPayloadBytes);
    check_size(entry_, "the outputs take", outputs, kMostMeshOutputBytes);
    check_size(entry_, "the payload and the outputs take", shader_.payload_bytes + outputs, kMostMeshBytes);
  }

 private:
  bool calls(ir::ValueId id, DxOp op) const { return is_call(code_[id]) && Call(module_, code_[id]).op == op; }
  SourceLoc loc_of(ir::ValueId id) const { return module_.source_loc(code_[id].location); }

  ir::ValueId only_call(DxOp op) const {
    ir::ValueId first;
    for (const ir::ValueId id : code_.ids()) {
      if (!calls(id, op)) continue;
      if (first) {
        diagnostics_.error(loc_of(id), "a shader can have only one call of {}", info(op).name);
        diagnostics_.note(loc_of(first), "the first is here");
        break;
      }
      first = id;
    }
    return first;
  }

  // Visits the instructions that can run before the block of `stop` has, as validators go by blocks. Gives whether the
  // shader can return without running it.
  template <class Visit>
  bool walk_up_to(ir::ValueId stop, Visit visit) const {
    std::vector<bool> is_seen(graph_.blocks.size());
    SmallVector<BlockId> pending{BlockId{0}};
    bool returns = false;
    while (!pending.empty()) {
      const Block& block = graph_.blocks[pending.back()];
      pending.pop_back();
      bool has_stopped = false;
      graph_.for_each_instruction(block, [&](ir::ValueId id) { has_stopped |= id == stop; });
      if (has_stopped) continue;
      graph_.for_each_instruction(block, visit);
      returns |= block.end == Block::End::Return;
      for (EdgeId edge = block.first_out; edge; edge = graph_.edges[edge].next_out) {
        const BlockId next = graph_.edges[edge].to;
        if (!is_seen[next.index]) pending.push_back(next);
        is_seen[next.index] = true;
      }
    }
    return returns;
  }

  static uint32_t bytes_for(const Signature& signature, uint32_t count) {
    constexpr uint32_t kGranule = 32;
    uint32_t components = 0;
    for (const Element& element : signature.elements) components += element.rows * element.columns;
    return components * 4 * round_up(count, kGranule);
  }

  void check_size(SourceLoc loc, std::string_view what, uint32_t bytes, uint32_t limit) const {
    if (bytes > limit) diagnostics_.error(loc, "{} {} bytes, and the limit is {}", what, bytes, limit);
  }

  const ir::Module& module_;
  const ir::Code& code_;
  const FlowGraph& graph_;
  const Shader& shader_;
  Diagnostics& diagnostics_;
  SourceLoc entry_ = module_.entry_points[shader_.entry_index].loc;
};

}  // namespace

void check_mesh_stage(const ir::Module& module, const SelectedFunction& entry, const Shader& shader,
                      Diagnostics& diagnostics) {
  MeshChecker checker(module, entry, shader, diagnostics);
  if (shader.is(ir::Stage::Mesh)) checker.check_mesh();
  if (shader.is(ir::Stage::Amplification)) checker.check_amplification();
}

}  // namespace sheen::dxil
