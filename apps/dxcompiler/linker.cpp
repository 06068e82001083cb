#include <map>

#include "dxcompiler/arguments.h"
#include "dxcompiler/classes.h"
#include "dxcompiler/result.h"
#include "dxcompiler/text.h"
#include "dxcompiler/version.h"
#include "sheen/link.h"

namespace sheen::com {
namespace {

class Linker final : public Versioned<IDxcLinker> {
 public:
  HResult RegisterLibrary(WideText name, IDxcBlob* library) override {
    if (!name || !library) return kInvalidArgument;
    return guarded([&] {
      if (!container_parts(bytes_of(library))) return kContainerInvalid;
      return libraries_.try_emplace(narrow(name), library).second ? kOk : kInvalidArgument;
    });
  }

  HResult COM_CALL Link(WideText entry_point, WideText profile, const WideText* libraries, uint32_t library_count,
                        const WideText* arguments, uint32_t argument_count, IDxcOperationResult** result) override {
    const ArgumentPieces pieces{nullptr, entry_point, profile, arguments, argument_count};
    if (!profile || !libraries || library_count == 0 || !result || pieces.lacks_an_array()) return kInvalidArgument;
    return guarded(result, [&] {
      std::vector<LinkInput> inputs;
      for (const WideText name : std::span(libraries, library_count)) {
        const auto found = libraries_.find(narrow(name));
        if (found == libraries_.end()) {
          return give(result, make<Result>(kFailed, OutputKind::None,
                                           "error: no library is registered as '" + narrow(name) + "'\n"));
        }
        inputs.push_back({found->first, bytes_of(found->second.get())});
      }
      return give(result, make<Result>(link(inputs, views_of(join_arguments(pieces)))));
    });
  }

 private:
  std::map<std::string, Ref<IDxcBlob>> libraries_;
};

}  // namespace

HResult create_linker(const Guid& id, void** object) { return make<Linker>()->QueryInterface(id, object); }

}  // namespace sheen::com
