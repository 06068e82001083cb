// What a module's variables are, in HLSL's terms.
#pragma once

#include <optional>

#include "sheen/reflect.h"
#include "spirv/reflect/index.h"

namespace sheen::spirv {

class Declarations {
 public:
  explicit Declarations(const Index& index) : index_(index) {}

  // `member` holds the decorations of a matrix.
  reflection::Type type(Word id, Index::Target member = {});
  // Nothing if the variable is no resource.
  std::optional<reflection::Resource> resource(const Index::Record& variable);
  // Adds it to the entry point, if it is an input or an output.
  void add_varying(const Index::Record& variable, reflection::EntryPoint& entry);

 private:
  reflection::Type numeric_type(const Index::Record& record, Index::Target member);
  reflection::Scalar scalar(Word id) const;
  Word without_arrays(Word id, std::vector<uint32_t>& extents, uint32_t* stride = nullptr) const;
  void describe_image(const Index::Record& image, reflection::Resource& resource) const;
  void describe_buffer(Word variable, Word block, spv::StorageClass storage, reflection::Resource& resource);
  void add_leaf(Index::Target target, const reflection::Type& type, bool is_input, std::optional<Word>& location,
                std::vector<reflection::Varying>& list, reflection::Stage stage) const;

  const Index& index_;
  uint32_t depth_ = 0;
  uint32_t member_count_ = 0;
};

}  // namespace sheen::spirv
