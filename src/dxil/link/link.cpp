#include "dxil/link.h"

#include <algorithm>
#include <deque>
#include <set>

#include "dxil/bitcode/sizes.h"
#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/link/importer.h"
#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/read/description.h"
#include "dxil/read/lift/subobjects.h"
#include "dxil/reflect.h"

namespace sheen::dxil {
namespace linking {
namespace {

using bitcode::MetadataId;
using bitcode::Operand;
using bitcode::TypeId;
using bitcode::Value;

struct LinkedLibrary {
  std::string_view name;
  Program program;
  reflection::Module reflected;
  std::vector<DeclaredResource> resources;
  std::map<uint32_t, Node> shaders;  // By function.
  std::set<uint32_t> patch_functions;
  std::optional<Importer> importer;
  bool is_used = false;
};

// A function or a variable of one library.
struct Symbol {
  LinkedLibrary* library;
  uint32_t index;

  const bitcode::Function& function() const { return library->program.module.functions[index]; }
  const Node* shader() const { return library->shaders.contains(index) ? &library->shaders.at(index) : nullptr; }
};

bool are_laid_out_alike(const reflection::Resource& a, const reflection::Resource& b) {
  const auto facts = [](const reflection::Resource& it) {
    return std::tie(it.kind, it.dimension, it.is_writable, it.space, it.slot, it.count, it.scalar, it.size);
  };
  const auto place = [](const reflection::Member& it) { return std::tie(it.name, it.offset, it.type.size); };
  return facts(a) == facts(b) &&
         (a.members.empty() || b.members.empty() || std::ranges::equal(a.members, b.members, {}, place, place));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> words;
  for (; !text.empty(); text.remove_prefix(std::min(words.back().size() + 1, text.size())))
    words.push_back(text.substr(0, text.find(separator)));
  return words;
}

// A groupshared variable is cut into arrays of scalars, whose symbols add `.FIELD` for each struct on the way. DXC adds
// more, by how a library uses it. Parts of different symbols can be trusted only if they are in different fields.
bool may_overlap_unevenly(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> path = split(a, '.');
  const std::vector<std::string_view> other_path = split(b, '.');
  const auto [step, other_step] = std::ranges::mismatch(path, other_path);
  if (step == path.end() || other_step == other_path.end()) return true;
  const auto is_field = [](std::string_view it) { return it.find_first_not_of("0123456789") == it.npos; };
  return !is_field(*step) || !is_field(*other_step);
}

class Gatherer {
 public:
  Gatherer(const LinkTarget& target, Diagnostics& diagnostics) : target_(target), diagnostics_(diagnostics) {}

  void add(const LinkInput& input) {
    if (!is_container(input.container)) diagnostics_.fatal({}, "'{}' is not a compiled DXIL library", input.name);
    const Container container(input.container, diagnostics_);
    container.check_digest(Severity::Error);
    LinkedLibrary& library = libraries_.emplace_back(
        LinkedLibrary{input.name, read_program(bitcode_of(container.find("DXIL").value_or(container.program()))),
                      reflect(input.container, diagnostics_)});
    const Program& program = library.program;
    if (declared_profile(program).stage != ir::Stage::Library)
      diagnostics_.fatal({}, "'{}' is a shader, not a library", input.name);
    if (program.module.data_layout != libraries_[0].program.module.data_layout)
      diagnostics_.fatal({}, "only one of '{}' and '{}' was compiled with -enable-16bit-types", libraries_[0].name,
                         input.name);
    library.resources = declared_resources(program);
    library.importer.emplace(program, destination_, [this, &library](Value global) {
      const Symbol symbol{&library, global.index()};
      return global.kind() == Value::Kind::Function ? callee(symbol) : variable(symbol);
    });
    for (size_t i = 1; const Node entry{program, "dx.entryPoints", i}; ++i) {
      library.shaders.emplace(entry[kEntryFunction].value().index(), entry);
      if (const Node hull = entry[kEntryProperties].tagged(EntryTag::Hull))
        library.patch_functions.insert(hull[0].value().index());
    }
    for (uint32_t i = 0; i < program.module.functions.size(); ++i) {
      const bitcode::Function& function = program.module.functions[i];
      if (function.body.block_count == 0 || function.linkage != bitcode::Linkage::External) continue;
      const auto [old, is_new] = definitions_.emplace(function.name, Symbol{&library, i});
      if (!is_new)
        diagnostics_.fatal({}, "'{}' is defined in both '{}' and '{}'", unmangled(function.name),
                           old->second.library->name, input.name);
      in_order_.push_back({&library, i});
    }
  }

  // A library that has just the wanted exports, and what they reach.
  Bytes finish() {
    if (target_.profile.stage != ir::Stage::Library) {
      add_entry_point();
    } else if (target_.exports.empty()) {
      for (const Symbol symbol : in_order_) {
        if (is_exportable(symbol)) add_export(symbol, unmangled(symbol.function().name));
      }
    }
    for (const std::string& request :
         target_.profile.stage == ir::Stage::Library ? target_.exports : std::span<const std::string>{}) {
      for (const std::string_view one : split(request, ';')) add_exports(one);
    }
    while (!pending_.empty()) {
      const auto [symbol, copy] = pending_.front();
      pending_.pop_front();
      copy.kind() == Value::Kind::Function ? fill_function(symbol, copy) : fill_variable(symbol, copy);
    }
    describe();
    const Part part{"DXIL", program_part({ir::Stage::Library, target_.profile.minor}, bitcode::write(module_))};
    return assemble({&part, 1}, false);
  }

 private:
  bool is_exportable(Symbol symbol) const {
    return symbol.shader() != nullptr ||
           (!target_.exports_shaders_only && !symbol.library->patch_functions.contains(symbol.index));
  }

  void add_entry_point() {
    const auto is_wanted = [&](Symbol it) {
      return it.shader() != nullptr && unmangled(it.function().name) == target_.entry_point;
    };
    const auto found = std::ranges::find_if(in_order_, is_wanted);
    if (found == in_order_.end())
      diagnostics_.fatal({}, "no library has a shader named '{}'; -E names a function with [shader(\"...\")]",
                         target_.entry_point);
    const uint32_t stage = (*found->shader())[kEntryProperties]
                               .tagged(EntryTag::Stage)
                               .number_up_to(static_cast<uint32_t>(ir::Stage::Node));
    if (stage != static_cast<uint32_t>(target_.profile.stage)) {
      diagnostics_.fatal({}, "'{}' is a {} shader, but the profile is for a {} shader", target_.entry_point,
                         ir::kStages[stage].name, ir::info(target_.profile.stage).name);
    }
    add_export(*found, target_.entry_point);
  }

  // `name`, or `first,second=name`.
  void add_exports(std::string_view request) {
    const std::string_view name = request.substr(request.find('=') + 1);
    bool is_found = name.empty();
    for (const Symbol symbol : in_order_) {
      if (!is_exportable(symbol) || (symbol.function().name != name && unmangled(symbol.function().name) != name))
        continue;
      is_found = true;
      for (const std::string_view alias : split(request.substr(0, request.find('=')), ','))
        add_export(symbol, unmangled(alias));
    }
    if (!is_found) diagnostics_.fatal({}, "no library defines the export '{}'", name);
  }

  void add_export(Symbol symbol, std::string_view name) {
    const std::string_view old = symbol.function().name;
    const std::string_view renamed = module_.arena.copy_text(
        old == unmangled(old) ? std::string(name) : format("\1?{}{}", name, old.substr(2 + unmangled(old).size())));
    if (!exported_.insert(renamed).second) diagnostics_.fatal({}, "'{}' is exported twice", name);
    const Value copy = define(symbol, renamed, bitcode::Linkage::External);
    if (const Node* shader = symbol.shader()) {
      Importer& importer = importer_of(symbol);
      entries_.push_back(module_.node({module_.value(copy),
                                       module_.string(renamed),
                                       importer.metadata((*shader)[kEntrySignatures].id()),
                                       {},
                                       importer.metadata((*shader)[kEntryProperties].id())}));
    }
  }

  static Importer& importer_of(Symbol symbol) {
    return *symbol.library->importer;
  }  // NOLINT(bugprone-unchecked-optional-access)

  Value define(Symbol symbol, std::string_view name, bitcode::Linkage linkage) {
    const Value copy = importer_of(symbol).add_function(symbol.index, name);
    module_.functions[copy.index()].linkage = linkage;
    pending_.emplace_back(symbol, copy);
    return copy;
  }

  void fill_function(Symbol symbol, Value copy) {
    bitcode::Body body = importer_of(symbol).body(symbol.index);
    module_.functions[copy.index()].body = std::move(body);
    if (std::exchange(symbol.library->is_used, true)) return;
    const std::vector<bitcode::Variable>& variables = symbol.library->program.module.variables;
    for (uint32_t i = 0; i < variables.size(); ++i) {
      if (variables[i].name == "llvm.global_ctors") importer_of(symbol).value({Value::Kind::Variable, i});
    }
  }

  void fill_variable(Symbol symbol, Value copy) {
    const Value initializer =
        importer_of(symbol).value(symbol.library->program.module.variables[symbol.index].initializer);
    module_.variables[copy.index()].initializer = initializer;
  }

  Value callee(Symbol symbol) {
    const bitcode::Function& function = symbol.function();
    if (function.body.block_count != 0) return define(symbol, function.name, bitcode::Linkage::Internal);
    const auto found = definitions_.find(function.name);
    if (found == definitions_.end()) {
      if (target_.profile.stage != ir::Stage::Library && !function.name.starts_with("dx.op.") &&
          !function.name.starts_with("llvm."))
        diagnostics_.fatal({}, "'{}' calls '{}', which no library defines", symbol.library->name,
                           unmangled(function.name));
      return importer_of(symbol).add_function(symbol.index, function.name);
    }
    const Value copy = importer_of(found->second).value({Value::Kind::Function, found->second.index});
    if (const TypeId type = importer_of(symbol).type(function.type); type != module_.functions[copy.index()].type) {
      diagnostics_.fatal({}, "'{}' and '{}' disagree on the types that '{}' takes or gives", symbol.library->name,
                         found->second.library->name, unmangled(function.name));
    }
    return copy;
  }

  // Resources and groupshared memory are shared by name, and statics are each library's own.
  Value variable(Symbol symbol) {
    const LinkedLibrary& library = *symbol.library;
    const bitcode::Variable& source = library.program.module.variables[symbol.index];
    const auto resource =
        std::ranges::find(library.resources, Value{Value::Kind::Variable, symbol.index}, &DeclaredResource::symbol);
    if (resource != library.resources.end()) return shared_resource(symbol, resource->name);
    const bool is_shared = source.linkage == bitcode::Linkage::External;
    if (const auto old = variables_.find(source.name); is_shared && old != variables_.end()) {
      if (const TypeId type = importer_of(symbol).type(source.type);
          type != module_.variables[old->second.index()].type)
        diagnostics_.fatal({}, "'{}' gives '{}' another type than an earlier library does", library.name,
                           unmangled(source.name));
      return old->second;
    }
    const Value copy = importer_of(symbol).add_variable(symbol.index);
    if (is_shared) {
      check_other_parts(library, source.name);
      variables_.emplace(source.name, copy);
    }
    if (!is_shared && !source.name.starts_with("llvm."))
      module_.variables[copy.index()].name =
          module_.arena.copy_text(format("{}.{}", unmangled(source.name), copy.index()));
    pending_.emplace_back(symbol, copy);
    return copy;
  }

  void check_other_parts(const LinkedLibrary& library, std::string_view symbol) {
    constexpr std::string_view kNestedArrayMark = "$$CA";  // Only DXC's symbols have it.
    std::string whole(symbol.substr(0, symbol.find('.')));
    const std::string_view path = symbol.substr(whole.size());
    if (const size_t mark = whole.find(kNestedArrayMark); mark != whole.npos)
      whole.erase(mark, kNestedArrayMark.size());
    std::vector<std::string_view>& paths = parts_[whole];
    if (std::ranges::any_of(paths, [&](std::string_view old) { return may_overlap_unevenly(old, path); })) {
      diagnostics_.fatal({}, "'{}' lays '{}' out unlike another library; compile both with Sheen", library.name,
                         unmangled(symbol));
    }
    paths.push_back(path);
  }

  Value shared_resource(Symbol symbol, std::string_view name) {
    const auto [old, is_new] = resources_.try_emplace(name, symbol.library, Value{});
    auto& [owner, address] = old->second;
    if (is_new) return address = importer_of(symbol).add_variable(symbol.index);
    const auto reflected = [&](const LinkedLibrary& library) {
      const auto found = std::ranges::find(library.reflected.resources, name, &reflection::Resource::name);
      return found == library.reflected.resources.end() ? reflection::Resource{} : *found;
    };
    if (!are_laid_out_alike(reflected(*owner), reflected(*symbol.library)))
      diagnostics_.fatal({}, "'{}' and '{}' declare the resource '{}' differently", owner->name, symbol.library->name,
                         name);
    const TypeId from = module_.pointer_type(module_.variables[address.index()].type);
    const Operand operands[] = {bitcode::CastCode::Bitcast, from, address};
    const TypeId to = importer_of(symbol).type(symbol.library->program.variable_pointers[symbol.index]);
    return from == to ? address
                      : module_.constant({.type = to, .code = bitcode::ConstantCode::Cast, .operands = operands});
  }

  MetadataId number(uint32_t value) { return module_.value(module_.i32(value)); }

  // In the order of their declarations, which is that in which unbound ones get registers.
  MetadataId describe_resources() {
    enum : uint8_t { kId, kSymbol, kName };
    std::vector<MetadataId> classes;
    for (size_t i = 0; i < kRegisterLetters.size(); ++i) {
      std::vector<MetadataId> records;
      for (LinkedLibrary& library : libraries_) {
        const Node all(library.program, "dx.resources");
        for (size_t k = 0; all && k < all[i].size(); ++k) {
          const Node record = all[i][k];
          const auto found = resources_.find(record[kName].text());
          if (found == resources_.end() || found->second.first != &library) continue;
          std::vector<MetadataId> fields{number(count_of(records))};
          for (size_t field = kSymbol; field < record.size(); ++field)
            fields.push_back(importer_of({&library, 0}).metadata(record[field].id()));
          records.push_back(module_.node(fields));
        }
      }
      classes.push_back(module_.node(records));
    }
    return module_.node(classes);
  }

  void describe() {
    module_.triple = bitcode::kTriple;
    module_.data_layout = libraries_[0].program.module.data_layout;
    module_.name_metadata("dx.shaderModel",
                          {module_.node({module_.string("lib"), number(6), number(target_.profile.minor)})});
    module_.name_metadata("dx.resources", {describe_resources()});
    std::vector<MetadataId> payloads{number(0)};
    for (LinkedLibrary& library : libraries_) {
      const Node list(library.program, "dx.dxrPayloadAnnotations");
      for (size_t i = 1; i < list.size(); ++i) payloads.push_back(importer_of({&library, 0}).metadata(list[i].id()));
    }
    module_.name_metadata("dx.dxrPayloadAnnotations", {module_.node(payloads)});
    const ShaderFlags flags =
        module_.data_layout == bitcode::kNative16BitLayout ? ShaderFlag::Native16Bit : ShaderFlags{};
    const MetadataId properties =
        module_.node({number(0), module_.value(module_.scalar(module_.integer_type(64), flags.bits()))});
    entries_.insert(entries_.begin(), module_.node({{}, module_.string(""), {}, {}, properties}));
    module_.named_metadata.push_back({"dx.entryPoints", entries_});
  }

  const LinkTarget& target_;
  Diagnostics& diagnostics_;
  std::deque<LinkedLibrary> libraries_;
  Destination destination_;
  bitcode::Module& module_ = destination_.module;
  std::map<std::string_view, Symbol> definitions_;
  std::vector<Symbol> in_order_;
  std::set<std::string_view> exported_;
  std::map<std::string_view, Value> variables_;
  std::map<std::string, std::vector<std::string_view>> parts_;  // Their symbols' suffixes, by whole variable.

  std::map<std::string_view, std::pair<const LinkedLibrary*, Value>> resources_;
  std::deque<std::pair<Symbol, Value>> pending_;  // Copies that still lack their code or their initializer.
  std::vector<MetadataId> entries_;
};

void keep_subobjects(std::span<const LinkInput> libraries, ir::Module& module, Diagnostics& diagnostics) {
  for (const LinkInput& library : libraries) {
    if (const std::optional<Input> part = Container(library.container, diagnostics).find("RDAT"))
      lifting::read_subobjects(*part, module);
  }
  std::vector<ir::Subobject> distinct;
  for (const ir::Subobject& it : module.subobjects) {
    const auto old = std::ranges::find(distinct, it.name, &ir::Subobject::name);
    if (old == distinct.end()) {
      distinct.push_back(it);
    } else if (old->kind != it.kind || old->strings != it.strings || old->numbers != it.numbers) {
      diagnostics.fatal({}, "two libraries define the subobject '{}' differently", it.name);
    }
  }
  module.subobjects = std::move(distinct);
}

}  // namespace
}  // namespace linking

void link(std::span<const LinkInput> libraries, const LinkTarget& target, ir::Module& module, SourceMap& sources,
          Arena& source_texts, Diagnostics& diagnostics) {
  if (libraries.empty()) diagnostics.fatal({}, "there is no library to link");
  linking::Gatherer gatherer(target, diagnostics);
  for (const LinkInput& library : libraries) gatherer.add(library);
  const Bytes gathered = gatherer.finish();
  lift({reinterpret_cast<const char*>(gathered.data()), gathered.size()}, module, sources, source_texts, diagnostics,
       LiftFor::Dxil);

  // From here on it is a new program, of which the options decide the rest.
  module.profile = target.profile;
  module.origin = {.preserves_denormals = module.origin.preserves_denormals,
                   .flushes_denormals = module.origin.flushes_denormals};
  const bool is_library = target.profile.stage == ir::Stage::Library;
  for (ir::Global& global : module.globals) {
    global.binding.is_kept = global.binding.has_counter = false;
    global.varying.used_columns = 0;
    if (!is_library) global.entry.reset();
  }
  if (is_library) linking::keep_subobjects(libraries, module, diagnostics);
}

}  // namespace sheen::dxil
