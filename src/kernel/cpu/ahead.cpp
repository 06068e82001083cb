// The object holds an Entry for each entry point, and the header wraps each in a typed inline function.
#include "kernel/cpu/ahead.h"

#include <algorithm>

#include "base/format.h"
#include "kernel/cpu/c_types.h"
#include "kernel/cpu/object.h"

namespace sheen::kernel::cpu {
namespace {

constexpr uint64_t kMostStackBytes = 1U << 16;

// Descriptor and Launch, as C has them.
constexpr std::string_view kPreamble =
    R"(/* Written by Sheen. Link the object file that it wrote beside this, with -lsleef -lm. */
#pragma once

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef sheen_launch_defined
#define sheen_launch_defined
/* A view of memory, which no access leaves. The size is in bytes, and below 2 GB. */
typedef struct { const void* data; uint32_t size; uint32_t* counter; } sheen_descriptor;
typedef struct {
  const sheen_descriptor* arguments;
  const uint32_t* stop;
  void (*print)(void* sink, uint64_t group, uint32_t thread, uint32_t site, const uint64_t* components);
  void* sink;
  uint32_t groups[3];
} sheen_launch;
static inline double sheen_double(uint64_t bits) { double value; memcpy(&value, &bits, sizeof value); return value; }
#endif

#ifdef __cplusplus
extern "C" {
#endif

)";

constexpr std::string_view kKernelFunctions =
    R"(/* Runs the groups from `first` up to `end` of a dispatch, counting along x first. Threads may share out the groups. */
static inline void {0}_groups({1}uint32_t x, uint32_t y, uint32_t z, uint64_t first, uint64_t end) {{
  if (first >= end || end > (uint64_t)x * y * z) return;
{2}}}

/* Runs a whole dispatch on this thread. */
static inline void {0}({1}uint32_t x, uint32_t y, uint32_t z) {{
  {0}_groups({3}x, y, z, 0, (uint64_t)x * y * z);
}}

)";

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
    literal += is_plain ? std::string(1, letter) : format("\\{:03o}", static_cast<uint8_t>(letter));
  }
  return literal + '"';
}

class HeaderWriter {
 public:
  HeaderWriter(const ir::Module& module, const Program& program, const Object& object, const std::string& prefix)
      : module_(module),
        program_(program),
        scratch_size_(object.scratch_size),
        prefix_(prefix),
        c_types_(module, prefix) {}

  std::string write() {
    // Functions keep their names before structs do.
    c_types_.take_name("resources");
    std::vector<std::string> names;
    for (const ir::EntryPoint& entry : module_.entry_points) names.push_back(c_types_.take_name(entry.name));
    if (module_.profile.stage != ir::Stage::Library)
      c_types_.take_name(format("{}_groups", module_.entry_points[0].name));
    write_resources();
    write_print();
    for (size_t i = 0; i < names.size(); ++i) {
      const ir::EntryPoint& entry = module_.entry_points[i];
      const std::string& name = names[i];
      text_ += format("void {}(const sheen_launch* launch, void* scratch, uint64_t first, uint64_t end);\n\n",
                      symbol_of(prefix_, entry));
      if (module_.profile.stage == ir::Stage::Library) {
        write_export(entry, name);
      } else {
        text_ += format(kKernelFunctions, name, resources_.empty() ? "" : resources_ + ", ",
                        launch(entry, "x, y, z", "first, end"), resources_.empty() ? "" : "resources_, ");
      }
    }
    return format("{}{}{}#ifdef __cplusplus\n}}\n#endif\n", kPreamble, c_types_.definitions(), text_);
  }

 private:
  bool holds_call(const Binding& binding) const {
    return std::ranges::any_of(module_.entry_points,
                               [&](const ir::EntryPoint& entry) { return binding.name == call_name(entry); });
  }
  std::string call_name(const ir::EntryPoint& entry) const {
    return module_.profile.stage == ir::Stage::Library ? format("${}", entry.name) : "$";
  }

  std::string data_of(const Binding& binding) {
    const std::string qualifier = binding.resource.access == ir::ResourceAccess::ReadOnly ? "const " : "";
    if (binding.kind != BindingKind::Single) return "const sheen_descriptor* data";
    if (binding.size == 0) return qualifier + "void* data";
    const bool has_rows = binding.resource.kind <= ir::ResourceKind::TextureBuffer;
    return qualifier +
           c_types_.declare(binding.resource.element, "*data", has_rows ? dxil::Packing::Rows : dxil::Packing::Natural);
  }

  void write_resources() {
    std::string fields;
    for (const Binding& binding : program_.bindings) {
      if (holds_call(binding)) continue;
      fields +=
          format("  struct {{ {}; uint32_t size; uint32_t* counter; }} {};\n", data_of(binding), c_name(binding.name));
    }
    if (fields.empty()) return;
    text_ += format("/* Each is a sheen_descriptor. */\ntypedef struct {{\n{}}} {}_resources;\n\n", fields, prefix_);
    resources_ = format("const {}_resources* resources_", prefix_);
  }

  void write_print() {
    if (program_.prints.empty()) return;
    text_ += format(
        "static inline void sheen_printer_of_{}(void* sink, uint64_t group, uint32_t thread, uint32_t site, const "
        "uint64_t* c) "
        "{{\n",
        prefix_);
    text_ += "  (void)sink, (void)group, (void)thread, (void)c;\n";
    for (size_t i = 0; i < program_.prints.size(); ++i) {
      std::string pattern;
      std::string arguments;
      for (const PrintPiece& piece : split_print(program_.prints[i])) {
        pattern += piece.pattern;
        if (!piece.c_type.empty()) arguments += format(", ({}){}", piece.c_type, component(program_.prints[i], piece));
      }
      if (!pattern.ends_with('\n')) pattern += '\n';
      text_ += format("  if (site == {}) printf({}{});\n", i, c_string(pattern), arguments);
    }
    text_ += "}\n\n";
  }

  static std::string component(const PrintSite& site, const PrintPiece& piece) {
    const ir::ScalarInfo& scalar = ir::info(site.components[piece.component]);
    if (scalar.is_float) return format("sheen_double(c[{}])", piece.component);
    return piece.c_type == kUnsignedPrint ? format("c[{}]", piece.component)
                                          : format("(int{}_t)c[{}]", scalar.bits, piece.component);
  }

  // Our own names end with an underscore, and the parameters' with `_arg`, to keep clear of each other and of libc's.
  std::string launch(const ir::EntryPoint& entry, std::string_view grid, std::string_view groups) const {
    std::string text = format("  sheen_descriptor arguments_[{}];\n  memset(arguments_, 0, sizeof arguments_);\n",
                              std::max<size_t>(program_.bindings.size(), 1));
    for (size_t i = 0; i < program_.bindings.size(); ++i) {
      const Binding& binding = program_.bindings[i];
      if (binding.name == call_name(entry)) {
        text += format("  arguments_[{0}].data = &call_;\n  arguments_[{0}].size = sizeof call_;\n", i);
      } else if (!holds_call(binding)) {
        text +=
            format("  memcpy(&arguments_[{}], &resources_->{}, sizeof(sheen_descriptor));\n", i, c_name(binding.name));
      }
    }
    text += format(
        "  const uint32_t stop_ = 0;\n  const sheen_launch launch_ = {{arguments_, &stop_, {}, NULL, {{{}}}}};\n",
        program_.prints.empty() ? "NULL" : "sheen_printer_of_" + prefix_, grid);
    const bool is_on_stack = scratch_size_ <= kMostStackBytes;
    text += format(is_on_stack ? "  alignas({0}) uint8_t scratch_[{1}];\n"
                               : "  void* scratch_ = aligned_alloc({0}, {1});\n  if (!scratch_) abort();\n",
                   kMemoryAlignment, scratch_size_);
    text += format("  memset(scratch_, 0, {});\n  {}(&launch_, scratch_, {});\n", scratch_size_,
                   symbol_of(prefix_, entry), groups);
    return is_on_stack ? text : text + "  free(scratch_);\n";
  }

  void write_export(const ir::EntryPoint& entry, const std::string& name) {
    const ir::Types& types = module_.types;
    const ir::Global& buffer = *std::ranges::find(module_.globals, call_name(entry), &ir::Global::name);
    std::string parameters = resources_;
    std::string fields;
    std::string before;
    std::string after;
    ir::TypeId result;
    for (const ir::Field& slot : types.struct_of(types.resource_of(buffer.type).element).fields) {
      if (c_types_.is_empty(slot.type)) continue;
      const std::span<const ir::Field> halves = types.struct_of(slot.type).fields;
      const ir::TypeId type = halves[0].type;
      const std::string parameter =
          slot.name.empty() ? format("unnamed_{}", fields.size()) : c_name(format("{}_arg", slot.name));
      const bool is_array = types[type].kind == ir::TypeKind::Array;
      const bool is_written = halves.back().name == "out";
      fields += "    struct {";
      for (const ir::Field& half : halves) fields += format(" {};", c_types_.declare(type, std::string(half.name)));
      fields += format(" }} {};\n", parameter);
      if (slot.name == "return" && !is_array) {
        result = type;
        continue;
      }
      if (halves[0].name == "in") {
        before += format("  memcpy(&call_.{0}.in, {1}{0}, sizeof call_.{0}.in);\n", parameter,
                         is_array || is_written ? "" : "&");
      }
      if (is_written) after += format("  memcpy({0}, &call_.{0}.out, sizeof call_.{0}.out);\n", parameter);
      parameters += format("{}{}{}", parameters.empty() ? "" : ", ", is_array && !is_written ? "const " : "",
                           c_types_.declare(type, is_written && !is_array ? '*' + parameter : parameter));
    }
    text_ += format("static inline {}({}) {{\n", result ? c_types_.declare(result, name) : "void " + name,
                    parameters.empty() ? "void" : parameters);
    if (!fields.empty()) text_ += format("  struct {{\n{}  }} call_;\n  memset(&call_, 0, sizeof call_);\n", fields);
    text_ += before + launch(entry, "1, 1, 1", "0, 1") + after +
             (result ? "  return call_.return_arg.out;\n}\n\n" : "}\n\n");
  }

  const ir::Module& module_;
  const Program& program_;
  uint64_t scratch_size_;
  std::string prefix_;
  CTypes c_types_;
  std::string resources_;  // The parameter that takes them, if there are any.
  std::string text_;
};

}  // namespace

LinkableKernels compile_ahead(ir::Module& module, const Options& options, std::string_view prefix,
                              Diagnostics& diagnostics) {
  const std::string name = c_name(prefix);
  const Machine machine(options.isa, false, diagnostics);
  const Program program = make_packets(module, options, machine, diagnostics);
  Object object = make_object(module, program, machine, options, name, diagnostics);
  std::string header = HeaderWriter(module, program, object, name).write();
  return {std::move(object.bytes), std::move(header)};
}

}  // namespace sheen::kernel::cpu
