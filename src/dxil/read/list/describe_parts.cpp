// Comments on the parts that are not bitcode.
#include <algorithm>

#include "dxil/read/list/listing.h"
#include "dxil/signature.h"

namespace sheen::dxil::lister {
namespace {

using ir::Stage;

// By their bits in SFI0.
constexpr std::string_view kFeatureNames[] = {
    "Double-precision floating point",
    "Raw and Structured buffers",
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    "Wave level operations",
    "64-Bit integer",
    "View Instancing",
    "Barycentrics",
    "Use native low precision",
    "Shading Rate",
    "Raytracing tier 1.1 features",
    "Sampler feedback",
    "64-bit Atomics on Typed Resources",
    "64-bit Atomics on Group Shared",
    "Derivatives in mesh and amplification shaders",
    "Resource descriptor heap indexing",
    "Sampler descriptor heap indexing",
    "Wave Matrix",
    "64-bit Atomics on Heap Resources",
    "Advanced Texture Ops",
    "Writeable MSAA Textures",
    "SampleCmp with gradient or bias",
    "Extended command info",
};

// By their numbers in a signature part: from zero, and from those of a pixel shader's outputs.
constexpr uint32_t kFirstOutputValue = 64;
constexpr std::string_view kValueNames =
    "- POS CLIPDST CULLDST RTINDEX VPINDEX VERTID PRIMID INSTID FFACE SAMPLE QUADEDGE QUADINT TRIEDGE TRIINT LINEDET "
    "LINEDEN - - - - - - BARYCEN SHDINGRATE CULLPRIM";
constexpr std::string_view kOutputValueNames = "TARGET DEPTH COVERAGE DEPTHGE DEPTHLE STENCILREF INNERCOV";
constexpr std::string_view kOutputRegisters = "- oDepth oMask oDepthGE oDepthLE oStencilRef";

std::string describe_features(const Input& part) {
  const uint64_t features = part.word(0) | uint64_t{part.word(4)} << 32;
  if (features == 0) return {};
  std::string text = ";\n; Note: shader requires additional functionality:\n";
  for (size_t i = 0; i < std::size(kFeatureNames); ++i) {
    if ((features >> i & 1) != 0) text += format(";       {}\n", kFeatureNames[i]);
  }
  return text + ";\n";
}

std::string describe_row(const Input& part, size_t at, bool is_input, bool has_streams) {
  enum : uint8_t { kStream = 0, kName = 4, kIndex = 8, kValue = 12, kType = 16, kRow = 20, kMask = 24, kUsage = 25 };
  const std::string_view name = part.text(part.word(at + kName));
  const uint32_t value = part.word(at + kValue);
  const uint32_t used = (part.byte(at + kUsage) ^ (is_input ? 0 : UINT8_MAX)) & UINT8_MAX;
  const bool is_packed = part.word(at + kRow) != Element::kNoRow;

  std::string text = has_streams ? format("; m{}:{:<17}", part.word(at + kStream), name) : format("; {:<20}", name);
  text += format(" {:5}", part.word(at + kIndex));
  if (is_packed) {
    text += format("   {} {:8}", mask_letters(part.byte(at + kMask), " "), part.word(at + kRow));
  } else {
    const bool is_primitive = value == info(ir::SystemValue::PrimitiveId).part_number;
    const std::string_view place =
        nth_word(kOutputRegisters, value - kFirstOutputValue, is_primitive ? "primID" : "special");
    text += format("    N/A{:>{}}", place, place.size() > 9 ? place.size() + 4 : 9);
  }
  text +=
      format("{:>9}{:>8}", nth_word(kOutputValueNames, value - kFirstOutputValue, nth_word(kValueNames, value, "NONE")),
             nth_word("- uint int float uint16 int16 fp16 uint64 int64 double", part.word(at + kType), "unknown"));
  return text + format("{:>7}\n", is_packed ? mask_letters(used, " ") : used != 0 ? "YES" : "NO");
}

std::string describe_signature(const Input& part, std::string_view title) {
  constexpr size_t kRecordBytes = 32;
  std::string text = format(
      ";\n; {} signature:\n;\n"
      "; Name                 Index   Mask Register SysValue  Format   Used\n"
      "; -------------------- ----- ------ -------- -------- ------- ------\n",
      title);
  const size_t first = part.word(4);
  const size_t end = first + part.slice(first, kRecordBytes * part.word(0), "its list of rows").size();
  if (first == end) return text + "; no parameters\n";
  bool has_streams = false;
  for (size_t at = first; at < end; at += kRecordBytes) has_streams |= part.word(at) != 0;
  for (size_t at = first; at < end; at += kRecordBytes) text += describe_row(part, at, title == "Input", has_streams);
  return text + ";\n";
}

std::string describe_hash(const Input& part) {
  std::string text = "; shader hash: ";
  for (size_t i = 0; i < 16; ++i) text += format("{:02x}", part.byte(4 + i));
  return text + ((part.word(0) & 1) != 0 ? " (includes source)\n" : "\n");
}

// Where each version of PSV0's first record ends, and so where the next one's fields start.
enum InfoSize : uint8_t { kInfo0 = 24, kInfo1 = 36, kInfo2 = 48, kInfo3 = 52, kInfo4 = 56 };

std::string describe_threads(const Input& info) {
  std::string text;
  if (info.size() >= kInfo2) {
    text = format("; NumThreads=({},{},{})\n", info.word(kInfo1), info.word(kInfo1 + 4), info.word(kInfo1 + 8));
  }
  return info.size() >= kInfo4 ? text + format("; NumBytesGroupSharedMemory: {}\n", info.word(kInfo3)) : text;
}

std::string describe_stage(const Input& info, Stage stage) {
  constexpr uint32_t kPatchOfNone = 7;
  const auto flag = [&](size_t at) { return info.byte(at) != 0 ? 1 : 0; };
  switch (stage) {
    case Stage::Pixel: return format("; Pixel Shader\n; DepthOutput={}\n; SampleFrequency={}\n", flag(0), flag(1));
    case Stage::Vertex: return format("; Vertex Shader\n; OutputPositionPresent={}\n", flag(0));
    case Stage::Geometry:
      return format(
          "; Geometry Shader\n; InputPrimitive={}\n; OutputTopology={}\n; OutputStreamMask={}\n; "
          "OutputPositionPresent={}\n",
          nth_word("- point line triangle - - lineadj triangleadj", info.word(0),
                   format("patch{}", info.word(0) - kPatchOfNone)),
          nth_word("- point - line - triangle", info.word(4)), info.word(8), flag(12));
    case Stage::Hull:
      return format(
          "; Hull Shader\n; InputControlPointCount={}\n; OutputControlPointCount={}\n; Domain={}\n; "
          "OutputPrimitive={}\n",
          info.word(0), info.word(4), nth_word("- isoline tri quad", info.word(8)),
          nth_word("- point line triangle_cw triangle_ccw", info.word(12)));
    case Stage::Domain:
      return format("; Domain Shader\n; InputControlPointCount={}\n; OutputPositionPresent={}\n", info.word(0),
                    flag(4));
    case Stage::Compute: return "; Compute Shader\n" + describe_threads(info);
    case Stage::Amplification: return "; Amplification Shader\n" + describe_threads(info);
    case Stage::Mesh:
      return format("; Mesh Shader\n; MeshOutputTopology={}\n{}",
                    nth_word("undefined line triangle", info.byte(kInfo0 + 3)), describe_threads(info));
    default: return {};
  }
}

std::string describe_pipeline_state(const Input& part, Stage stage) {
  enum : uint8_t { kLeastLanes = 16, kMostLanes = 20, kUsesView = 25, kElements = 28, kInputRows = 31, kOutputRows };
  const Input info = part.slice(4, part.word(0), "its first record");
  std::string text = ";\n; Pipeline Runtime Information: \n;\n;PSVRuntimeInfo:\n" + describe_stage(info, stage);
  const uint32_t least = info.word(kLeastLanes);
  const uint32_t most = info.word(kMostLanes);
  text += least == most
              ? format("; WaveSize={}\n", least)
              : format("; MinimumExpectedWaveLaneCount: {}\n; MaximumExpectedWaveLaneCount: {}\n", least, most);
  if (info.size() >= kInfo1) {
    text += format(
        "; UsesViewID: {}\n; SigInputElements: {}\n; SigOutputElements: {}\n; SigPatchConstOrPrimElements: {}\n"
        "; SigInputVectors: {}\n",
        info.byte(kUsesView) != 0, info.byte(kElements), info.byte(kElements + 1), info.byte(kElements + 2),
        info.byte(kInputRows));
    for (size_t i = 0; i < kStreams; ++i) text += format("; SigOutputVectors[{}]: {}\n", i, info.byte(kOutputRows + i));
  }
  if (info.size() >= kInfo3) {
    // The strings follow the bindings, and their size.
    const size_t bindings = 4 + info.size();
    const size_t count = part.word(bindings);
    const size_t strings = bindings + 8 + (count == 0 ? 0 : 4 + count * part.word(bindings + 4));
    text += format("; EntryFunctionName: {}\n", part.text(strings + info.word(kInfo2)));
  }
  return text + ";\n";
}

Stage stage_of(const Input& program) { return static_cast<Stage>(program.word(0) >> 16); }

}  // namespace

std::string describe_parts(const Container& container) {
  std::string text;
  if (const auto part = container.find("SFI0")) text += describe_features(*part);
  if (const auto part = container.find("ISG1")) text += describe_signature(*part, "Input");
  if (const auto part = container.find("OSG1")) text += describe_signature(*part, "Output");
  if (const auto part = container.find("PSG1")) text += describe_signature(*part, "Patch Constant");
  if (const auto part = container.find("ILDN"); part && !part->text(4).empty()) {
    text += format("; shader debug name: {}\n", part->text(4));
  }
  if (const auto part = container.find("HASH")) text += describe_hash(*part);
  if (const auto part = container.find("PSV0")) text += describe_pipeline_state(*part, stage_of(container.program()));
  return text;
}

}  // namespace sheen::dxil::lister
