// A Vulkan module under construction.
#pragma once

#include <string_view>
#include <vector>

#include "spirv/binary/features.h"
#include "spirv/binary/module_builder.h"
#include "spirv/context.h"

namespace sheen::spirv {

class Assembler : public ModuleBuilder {
 public:
  explicit Assembler(const Context& context) : features(context), context_(context) {}

  Word glsl_instructions();
  Word printf_instructions();
  Word instructions(std::string_view set);

  Word source_version() const { return 600 + context_.module.profile.minor * 10; }
  // If `sources` is empty, one without a file is written.
  std::vector<Word> finish();

  Features features;

 private:
  const Context& context_;
  Word glsl_ = 0;
  Word printf_ = 0;
  std::vector<std::pair<std::string_view, Word>> other_sets_;
};

}  // namespace sheen::spirv
