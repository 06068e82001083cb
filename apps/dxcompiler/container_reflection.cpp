#include <algorithm>

#include "dxcompiler/blob.h"
#include "dxcompiler/classes.h"
#include "dxcompiler/reflection/create.h"
#include "sheen/container.h"

namespace sheen::com {
namespace {

class ContainerReflection final : public Object<IDxcContainerReflection> {
 public:
  // Null unloads it. A PDB stands for the container inside.
  HResult COM_CALL Load(IDxcBlob* container) override {
    return guarded([&] {
      Ref<IDxcBlob> blob(container);
      if (std::optional<PdbContents> pdb = blob ? open_pdb(bytes_of(container)) : std::nullopt)
        blob = owning_blob(std::move(pdb->container));
      std::optional<std::vector<ContainerPart>> parts;
      if (blob && !(parts = container_parts(bytes_of(blob.get())))) return kInvalidArgument;
      parts_ = std::move(parts).value_or(std::vector<ContainerPart>{});
      container_ = std::move(blob);
      return kOk;
    });
  }

  HResult COM_CALL GetPartCount(uint32_t* count) override {
    return container_ ? give(count, static_cast<uint32_t>(parts_.size())) : kInvalidState;
  }

  HResult COM_CALL GetPartKind(uint32_t index, uint32_t* code) override {
    return with_part(index, code, [&](const ContainerPart& part) { return give(code, four_cc(part.code)); });
  }

  HResult COM_CALL GetPartContent(uint32_t index, IDxcBlob** contents) override {
    return with_part(index, contents, [&](const ContainerPart& part) {
      return give(contents, part_of(container_.get(), part.contents));
    });
  }

  HResult COM_CALL FindFirstPartKind(uint32_t code, uint32_t* index) override {
    return guarded(index, [&] {
      if (!container_) return kInvalidState;
      const auto part = std::ranges::find(parts_, code, [](const ContainerPart& one) { return four_cc(one.code); });
      return part == parts_.end() ? kNotFound : give(index, static_cast<uint32_t>(part - parts_.begin()));
    });
  }

  HResult COM_CALL GetPartReflection(uint32_t index, const Guid& id, void** reflection) override {
    return with_part(index, reflection, [&](const ContainerPart& part) {
      const bool is_module = part.code == "DXIL" || part.code == "ILDB" || part.code == "STAT";
      return is_module ? create_reflection(bytes_of(container_.get()), id, reflection) : kNotImplemented;
    });
  }

 private:
  template <class T, class Use>
  HResult with_part(uint32_t index, T* result, Use use) {
    return guarded(result, [&] {
      if (!container_) return kInvalidState;
      return index < parts_.size() ? use(parts_[index]) : kOutOfBounds;
    });
  }

  Ref<IDxcBlob> container_;
  std::vector<ContainerPart> parts_;
};

}  // namespace

HResult create_container_reflection(const Guid& id, void** object) {
  return make<ContainerReflection>()->QueryInterface(id, object);
}

}  // namespace sheen::com
