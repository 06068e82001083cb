// The LLVM types by which metadata describes resources, and the annotations that give reflection their fields.
#pragma once

#include <string_view>
#include <vector>

#include "dxil/bitcode/module.h"
#include "dxil/layout.h"
#include "dxil/resources.h"
#include "dxil/write/select.h"

namespace sheen::dxil {

class ResourceTypes {
 public:
  // Makes annotations only if it is told which fields are used.
  ResourceTypes(const ir::Module& module, Layouts& layouts, const UsedFields* used_fields, bitcode::Module& output);

  // Of the global, arrays included.
  bitcode::TypeId type_of(const Resource& resource);
  // None if there are no structs.
  bitcode::MetadataId annotations();

 private:
  struct Converted {
    bitcode::TypeId type;            // None for a resource, which takes no room.
    bool differs_in_memory = false;  // From the type of its values.
  };

  bitcode::TypeId handle_type(const ir::ResourceType& type);
  Converted convert(ir::TypeId id);
  Converted make_struct(std::string_view name, std::span<const ir::Field> fields, std::span<const uint32_t> offsets,
                        uint32_t size, const std::vector<bool>& used = {});
  Converted make_wrapper(std::string_view name, std::string_view field, ir::TypeId contents);
  bitcode::MetadataId annotate(const ir::Field& field, uint32_t offset, bool is_used);
  bitcode::MetadataId number(uint32_t value) { return output_.value(output_.i32(value)); }

  const ir::Module& module_;
  const ir::Types& types_;
  Layouts& layouts_;
  const UsedFields* used_fields_;
  bitcode::Module& output_;
  Table<ir::TypeId, Converted> converted_;
  std::vector<bitcode::MetadataId> annotations_;
};

}  // namespace sheen::dxil
