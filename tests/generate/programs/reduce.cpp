#include "tests/generate/programs/reduce.h"

#include <set>

#include "base/format.h"

namespace sheen::generate {
namespace {

// The outermost fragments within `outer` that may stand for `whole`.
void find_heirs(const Fragment& whole, const Fragment& outer, std::vector<Fragment>& heirs) {
  for (const Fragment& part : outer.parts) {
    const bool fits = part.role == whole.role && part.type == whole.type && part.range.is_within(whole.range);
    fits ? heirs.push_back(part) : find_heirs(whole, part, heirs);
  }
}

class Reducer {
 public:
  Reducer(Program& program, const std::function<bool(const Program&)>& still_fails)
      : program_(program), still_fails_(still_fails), size_(program.code.flatten().size()) {}

  // Statements first, since each that goes takes many values with it.
  void run() {
    for (const bool of_values : {false, true}) {
      for (size_t before = 0; before != size_;) {
        before = size_;
        shrink(program_.code, of_values);
      }
    }
  }

 private:
  bool try_as(Fragment& fragment, Fragment smaller) {
    std::swap(fragment, smaller);
    const std::string text = program_.code.flatten();
    const bool is_kept =
        text.size() < size_ && tried_.insert(std::hash<std::string>{}(text)).second && still_fails_(program_);
    if (is_kept) {
      size_ = text.size();
    } else {
      std::swap(fragment, smaller);
    }
    return is_kept;
  }

  bool try_constants(Fragment& value) {
    for (const int number : {1, 0}) {
      if (number == 1 && !value.type->is_numeric()) continue;
      Fragment constant = format("(({}){})", value.type->name, number);
      constant.role = value.role;
      constant.type = value.type;
      if (try_as(value, std::move(constant))) return true;
    }
    return false;
  }

  bool try_heirs(Fragment& fragment) {
    std::vector<Fragment> heirs;
    find_heirs(fragment, fragment, heirs);
    for (Fragment& heir : heirs) {
      if (try_as(fragment, std::move(heir))) return true;
    }
    return false;
  }

  // From the end, since uses follow their declarations.
  void shrink(Fragment& fragment, bool of_values) {
    using enum Fragment::Role;
    const Fragment::Role role = fragment.role;
    if ((role == Declaration || role == Statement) && try_as(fragment, {})) return;
    if (role == Value && (!of_values || try_constants(fragment))) return;
    if (of_values && (role == Value || role == Statement) && try_heirs(fragment)) return shrink(fragment, of_values);
    for (size_t i = fragment.parts.size(); i-- > 0;) shrink(fragment.parts[i], of_values);
  }

  Program& program_;
  const std::function<bool(const Program&)>& still_fails_;
  size_t size_;
  std::set<size_t> tried_;
};

}  // namespace

Program reduce(Program program, const std::function<bool(const Program&)>& still_fails) {
  Reducer(program, still_fails).run();
  return program;
}

}  // namespace sheen::generate
