// The two functions that a library exports.
#include "dxcompiler/classes.h"
#include "dxcompiler/object.h"

#ifdef _WIN32
#define COM_EXPORT extern "C"  // exports.def names them, undecorated.
#else
#define COM_EXPORT extern "C" [[gnu::visibility("default")]]
#endif

namespace sheen::com {
namespace {

HResult create_instance(const Guid& class_id, const Guid& id, void** object) {
  return guarded(object, [&] {
    for (const ClassInfo& info : class_table()) {
      if (info.id == class_id) return info.create(id, object);
    }
    return kClassNotRegistered;
  });
}

}  // namespace

COM_EXPORT HResult COM_CALL DxcCreateInstance(const Guid& class_id, const Guid& id, void** object) {
  return create_instance(class_id, id, object);
}

// The allocator goes unused: to honour it would take a replacement of `operator new`, which is the program's.
COM_EXPORT HResult COM_CALL DxcCreateInstance2(IMalloc* allocator, const Guid& class_id, const Guid& id,
                                               void** object) {
  return allocator ? create_instance(class_id, id, object) : guarded(object, [] { return kInvalidArgument; });
}

}  // namespace sheen::com
