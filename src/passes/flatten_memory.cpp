// A variable becomes one *leaf* for each scalar of its type, leaving arrays aside; the arrays around a scalar multiply
// into its leaf's one dimension. Vectors and matrices split like structs, which saves index arithmetic and lets unused
// components die, unless something indexes them by a varying index: then they count as arrays.
#include <algorithm>
#include <vector>

#include "ir/rewriter.h"
#include "passes/data_flow.h"
#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

bool is_flattened(Space space) { return space <= Space::Constant; }

// A variable or a global.
struct Root {
  TypeId type;
  bool is_flat = false;  // Or must stay whole.
  bool indexes_components = false;
  bool moves_long_vectors = false;   // Then each is a leaf.
  uint32_t first_leaf = UINT32_MAX;  // In Flattener::leaves_, once they are made.
};

// What a source pointer stands for.
struct FlatPlace {
  uint32_t root = UINT32_MAX;
  uint32_t leaf = 0;  // The first that the pointee covers, among the root's.
  ValueId index;      // Over the arrays that have been entered, if any.

  ValueId component;  // Of a leaf that is a long vector.

  bool has_root() const { return root != UINT32_MAX; }
};

struct LeafShape {
  TypeId scalar;
  uint32_t length;  // Zero for a plain scalar.
};

class Flattener {
 public:
  explicit Flattener(Module& module) : module_(module), types_(module.types) {
    roots_.reserve(module.globals.size());
    for (const Global& global : module.globals) {
      // Other libraries may share one that has a symbol, so its leaves cannot depend on what this one does with it.
      Root& root = roots_[add_root(global.type)];
      root.indexes_components = root.moves_long_vectors = !global.symbol.empty();
    }
  }

  void run() {
    // Globals are shared, so every function has its say before any is rewritten.
    std::vector<std::vector<FlatPlace>> places;
    for (const Function& function : module_.functions) places.push_back(find_roots(function.code));
    for (const FunctionId id : module_.functions.ids()) {
      places_ = std::move(places[id.index]);
      if (!places_.empty()) rewrite(module_.functions[id]);
    }
  }

 private:
  uint32_t add_root(TypeId id) {
    const Type type = types_[id];
    const Type item = type.kind == TypeKind::Array ? types_[type.element] : type;
    roots_.push_back({.type = id, .is_flat = item.kind == TypeKind::Scalar && item.scalar != Scalar::Bool});
    return static_cast<uint32_t>(roots_.size() - 1);
  }

  // No root for what stays as it is.
  FlatPlace place_of(const std::vector<FlatPlace>& places, ValueId pointer) const {
    if (is_local(pointer)) return places[pointer.index];
    const GlobalId global = module_.global_of(pointer);
    const bool changes = global && is_flattened(module_.globals[global].space) && !roots_[global.index].is_flat;
    return changes ? FlatPlace{.root = global.index} : FlatPlace{};
  }

  static bool takes_pointer(Op op) { return op == Op::Load || op == Op::Store || info(op).rule == Rule::Atomic; }
  Type pointee(const Code& code, ValueId pointer) const {
    return types_[types_[module_.definition(code, pointer).type].element];
  }

  // Gives nothing if the code needs no change.
  std::vector<FlatPlace> find_roots(const Code& code) {
    std::vector<FlatPlace> places(code.size());
    SmallVector<ValueId, 2> payloads;
    for (const Instruction& it : code.instructions) {
      if (it.op != Op::DispatchMesh) continue;
      payloads.push_back(root_of(code, it[3]));
      if (const GlobalId global = module_.global_of(payloads.back())) roots_[global.index].is_flat = true;
    }
    bool changes = false;
    for (const ValueId id : code.ids()) {
      const Instruction& it = code[id];
      if (it.op == Op::Variable) {
        const uint32_t root = add_root(types_[it.type].element);
        if (!roots_[root].is_flat && std::ranges::count(payloads, id) == 0) places[id.index].root = root;
      } else if (it.op == Op::Access) {
        const FlatPlace place = places[id.index] = place_of(places, it[0]);
        if (!place.has_root()) continue;
        const Type whole = pointee(code, it[0]);
        const bool is_known = module_.bits(it[1]).value_or(UINT64_MAX) < whole.count;
        roots_[place.root].indexes_components |= whole.kind != TypeKind::Array && !is_known;
      } else if (takes_pointer(it.op)) {
        const FlatPlace place = place_of(places, it[0]);
        changes |= place.has_root();
        if (place.has_root()) roots_[place.root].moves_long_vectors |= pointee(code, it[0]).is_long_vector();
      }
      changes |= places[id.index].has_root();
    }
    return changes ? std::move(places) : std::vector<FlatPlace>{};
  }

  // Layout.

  static bool is_leaf(const Type& type, const Root& root) {
    return type.kind == TypeKind::Scalar || type.kind == TypeKind::HitObject ||
           (type.is_long_vector() && root.moves_long_vectors);
  }

  static bool is_dimension(const Type& type, const Root& root) {
    const bool has_components = (type.kind == TypeKind::Vector && type.count > 1) || type.kind == TypeKind::Matrix;
    return type.kind == TypeKind::Array || type.is_long_vector() || (has_components && root.indexes_components);
  }

  // The leaves of the first `parts` parts of a type. A handle has none, since nothing uses one in memory by now.
  uint32_t leaves_before(TypeId id, uint32_t parts, const Root& root) {
    if (types_[id].kind != TypeKind::Struct) return parts == 0 ? 0 : parts * leaf_count(types_[id].element, root);
    uint32_t count = 0;
    for (uint32_t i = 0; i < parts; ++i) count += leaf_count(types_.part(id, i), root);
    return count;
  }
  uint32_t leaf_count(TypeId id, const Root& root) {
    const Type type = types_[id];
    if (is_leaf(type, root)) return 1;
    return leaves_before(id, is_dimension(type, root) ? 1 : type.count, root);
  }

  void list_leaves(TypeId id, const Root& root, uint32_t length, std::vector<LeafShape>& shapes) {
    const Type type = types_[id];
    if (is_leaf(type, root)) {
      const bool has_bools = type.is_numeric() && type.scalar == Scalar::Bool;
      shapes.push_back({has_bools ? types_.with_scalar(id, Scalar::U32) : type.value, length});
    } else if (is_dimension(type, root)) {
      const uint64_t product = uint64_t{std::max(length, 1U)} * std::max(type.count, 1U);
      list_leaves(type.element, root, static_cast<uint32_t>(std::min<uint64_t>(product, UINT32_MAX)), shapes);
    } else {
      for (uint32_t i = 0; i < type.count; ++i) list_leaves(types_.part(id, i), root, length, shapes);
    }
  }
  std::vector<LeafShape> leaf_shapes(const Root& root) {
    std::vector<LeafShape> shapes;
    list_leaves(root.type, root, 0, shapes);
    return shapes;
  }
  TypeId type_of(const LeafShape& shape) {
    return shape.length == 0 ? shape.scalar : types_.array(shape.scalar, shape.length);
  }

  // Deals a constant's scalars to the leaves from `leaf` on, and gives the leaf after them. Undefined ones become zero.
  uint32_t deal(ValueId constant, TypeId id, const Root& root, uint32_t leaf,
                std::vector<std::vector<ValueId>>& items) {
    const Type type = types_[id];
    if (type.kind == TypeKind::Scalar) {
      const uint64_t bits = module_.bits(constant).value_or(0);
      items[leaf].push_back(module_.constant(type.value == kBool ? kU32 : id, bits));
      return leaf + 1;
    }
    const Instruction definition = module_.constant_definition(constant);
    uint32_t next = leaf;
    for (uint32_t i = 0; i < type.count; ++i) {
      // A zero, an undefined value and a vector of one each stand for their own parts.
      const ValueId part = definition.op == Op::Construct ? definition[i] : constant;
      next = deal(part, types_.part(id, i), root, is_dimension(type, root) ? leaf : next, items);
    }
    return type.count == 0 ? leaf + leaf_count(id, root) : next;
  }

  // Each leaf links by the numbers of the fields that lead to it, as in DXC.
  void list_symbols(TypeId id, const std::string& symbol, std::vector<std::string>& symbols) {
    id = types_.innermost(id);
    if (types_[id].kind != TypeKind::Struct) return symbols.push_back(symbol);
    for (uint32_t i = 0; i < types_[id].count; ++i)
      list_symbols(types_.part(id, i), format("{}.{}", symbol, i), symbols);
  }

  void split_global(GlobalId id) {
    const Global whole = module_.globals[id];
    Root& root = roots_[id.index];
    const std::vector<LeafShape> shapes = leaf_shapes(root);
    std::vector<std::vector<ValueId>> items(shapes.size());
    if (whole.initializer) deal(whole.initializer, whole.type, root, 0, items);
    std::vector<std::string> symbols;
    if (!whole.symbol.empty()) list_symbols(whole.type, std::string(whole.symbol), symbols);
    root.first_leaf = static_cast<uint32_t>(leaves_.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      Global leaf = whole;
      leaf.name = module_.arena.copy_text(format("{}.{}", whole.name, i));
      if (i < symbols.size()) leaf.symbol = module_.arena.copy_text(symbols[i]);
      leaf.type = type_of(shapes[i]);
      if (whole.initializer) {
        items[i].resize(types_[leaf.type].count, module_.zero(shapes[i].scalar));
        leaf.initializer = module_.composite(leaf.type, items[i]);
      }
      leaves_.push_back(module_.address(module_.globals.add(leaf)));
    }
  }

  // Rewriting.

  void split_variable(Builder& builder, Root& root) {
    root.first_leaf = static_cast<uint32_t>(leaves_.size());
    for (const LeafShape& shape : leaf_shapes(root)) leaves_.push_back(builder.variable(type_of(shape)));
  }

  FlatPlace enter(Builder& builder, FlatPlace place, TypeId whole, ValueId index) {
    const Root& root = roots_[place.root];
    if (is_leaf(types_[whole], root)) {
      place.component = index;
    } else if (!is_dimension(types_[whole], root)) {
      place.leaf += leaves_before(whole, static_cast<uint32_t>(module_.bits(index).value_or(0)), root);
    } else if (place.index) {
      const ValueId skipped = builder.binary(Op::Mul, place.index, module_.u32(types_[whole].count));
      place.index = builder.binary(Op::Add, skipped, index);
    } else {
      place.index = index;
    }
    return place;
  }

  ValueId address(Builder& builder, const FlatPlace& place) {
    if (roots_[place.root].first_leaf == UINT32_MAX) split_global(GlobalId{place.root});
    const ValueId leaf = leaves_[roots_[place.root].first_leaf + place.leaf];
    const ValueId element = place.index ? builder.access(leaf, place.index) : leaf;
    return place.component ? builder.access(element, place.component) : element;
  }

  ValueId access_memory(Builder& builder, const Instruction& it, ValueList operands, const FlatPlace& place) {
    operands[0] = address(builder, place);
    const auto has_bools = [&](TypeId type) {
      return types_[type].is_numeric() && types_[type].scalar == Scalar::Bool;
    };
    if (it.op == Op::Load && has_bools(it.type)) {
      const ValueId words = builder.load(operands[0]);
      return builder.compare(Op::Ne, words, module_.zero(builder.type_of(words)));
    }
    if (it.op == Op::Store && has_bools(builder.type_of(operands[1]))) {
      operands[1] = builder.convert(Op::UConvert, Scalar::U32, operands[1]);
    }
    return builder.emit(it.op, it.type, operands, it.flags);
  }

  // `note` has the first of the type's debug leaves, and `leaf` is the first of its flat ones.
  void note_homes(Builder& builder, TypeId id, const Root& root, Note note, SmallVector<Stride> strides,
                  uint32_t& leaf) {
    const Type type = types_[id];
    if (type.kind == TypeKind::Scalar) {
      note.value = leaves_[root.first_leaf + leaf++];
      note.strides = module_.arena.copy(strides);
      builder.note(note);
    } else if (is_dimension(type, root)) {
      strides.push_back({type.count, ir::leaf_count(types_, type.element)});
      note.count *= type.count;
      note_homes(builder, type.element, root, note, strides, leaf);
    } else {
      for (uint32_t i = 0; i < type.count; ++i) {
        note_homes(builder, types_.part(id, i), root, note, strides, leaf);
        note.first += ir::leaf_count(types_, types_.part(id, i));
      }
    }
  }

  void rewrite_note(Builder& builder, Rewriter& rewriter, const Code& code, Note note) {
    const FlatPlace place = place_of(places_, note.value);
    if (!place.has_root()) return rewriter.copy_note(note);
    if (!is_local(note.value) || code[note.value].op != Op::Variable || !builder.is_reachable()) return;
    // All of the home is restated, so the note must speak of all of it, and its variable must be as large.
    const uint32_t room = ir::leaf_count(types_, module_.debug_variables[note.variable].type) - note.first;
    if (note.count != ir::leaf_count(types_, roots_[place.root].type) || note.count > room) return;
    uint32_t leaf = 0;
    note.count = 1;
    note_homes(builder, roots_[place.root].type, roots_[place.root], note, {}, leaf);
  }

  void rewrite(Function& function) {
    const Code& code = function.code;
    Builder builder(module_, code.size());
    Rewriter rewriter(builder, code);
    const auto flatten = [&](ValueId id, const Instruction& it) {
      const bool follows_pointer = it.op == Op::Access || takes_pointer(it.op);
      const FlatPlace place = place_of(places_, follows_pointer ? it[0] : id);
      if (!place.has_root()) return rewriter.copy(id);
      if (it.op == Op::Variable) {
        split_variable(builder, roots_[place.root]);
      } else if (it.op == Op::Access) {
        const TypeId whole = types_[module_.definition(code, it[0]).type].element;
        places_[id.index] = enter(builder, place, whole, rewriter[it[1]]);
      } else {
        return access_memory(builder, it, rewriter.operands(it), place);
      }
      return ValueId{};
    };
    rewriter.copy_all(flatten, [&](const Note& note) { rewrite_note(builder, rewriter, code, note); });
    function.code = builder.finish(function.result);
  }

  Module& module_;
  Types& types_;
  std::vector<Root> roots_;  // The globals, then the variables.
  std::vector<ValueId> leaves_;
  std::vector<FlatPlace> places_;  // Of the function being rewritten.
};

}  // namespace

void flatten_memory(Module& module) { Flattener(module).run(); }

}  // namespace sheen::passes
