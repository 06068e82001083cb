// IDxcUtils, and IDxcLibrary, which has most of it under older names.
#include <algorithm>

#include "dxcompiler/arguments.h"
#include "dxcompiler/blob.h"
#include "dxcompiler/classes.h"
#include "dxcompiler/reflection/create.h"
#include "dxcompiler/text.h"
#include "sheen/container.h"
#include "sheen/file_source.h"

namespace sheen::com {
namespace {

template <class Interface>
HResult load_file(WideText path, const CodePage* encoding, Interface** blob) {
  return guarded(blob, [&] {
    if (!path) return kNullPointer;
    File file;
    const std::error_code error = DiskFiles().read(narrow(path), file);
    if (error == std::errc::no_such_file_or_directory) return kFileNotFound;
    if (error) return error == std::errc::permission_denied ? kAccessDenied : kFailed;
    return give(blob, owning_blob(std::move(file.bytes), encoding ? std::optional(*encoding) : std::nullopt));
  });
}

template <class Interface, class MakeBlob>
HResult convert_text(IDxcBlob* blob, Interface** converted, MakeBlob make_blob) {
  return guarded(converted, [&] {
    if (!blob) return kNullPointer;
    std::optional<std::string> text = to_utf8(bytes_of(blob), encoding_of(blob));
    return text ? give(converted, make_blob(std::move(*text))) : kEncodingFailed;
  });
}

class DiskIncludeHandler final : public Object<IDxcIncludeHandler> {
 public:
  HResult COM_CALL LoadSource(WideText path, IDxcBlob** source) override { return load_file(path, nullptr, source); }
};

class Utils final : public Object<IDxcUtils, IDxcLibrary> {
 public:
  HResult COM_CALL CreateBlobFromBlob(IDxcBlob* whole, uint32_t offset, uint32_t size, IDxcBlob** blob) override {
    return guarded(blob, [&] {
      if (!whole) return kNullPointer;
      if (offset == 0 && size == 0) return give(blob, Ref(whole));  // DXC's way to ask for all of it.
      if (uint64_t{offset} + size > whole->GetBufferSize()) return kInvalidArgument;
      return give(blob, part_of(whole, bytes_of(whole).substr(offset, size)));
    });
  }

  HResult COM_CALL CreateBlobFromPinned(const void* data, uint32_t size, CodePage encoding,
                                        IDxcBlobEncoding** blob) override {
    return guarded(blob, [&] { return give(blob, viewing_blob(bytes_of({data, size}), encoding)); });
  }

  HResult COM_CALL MoveToBlob(const void* data, IMalloc* allocator, uint32_t size, CodePage encoding,
                              IDxcBlobEncoding** blob) override {
    struct Block {
      Ref<IMalloc> allocator;
      void* data = nullptr;
      ~Block() {
        if (data) allocator->Free(data);
      }
    };
    return guarded(blob, [&] {
      if (!allocator) return kInvalidArgument;
      const auto block = std::make_shared<Block>();
      BlobRef made = viewing_blob(bytes_of({data, size}), encoding, block);
      // Until nothing can fail, the memory is the caller's.
      block->allocator = Ref(allocator);
      block->data = const_cast<void*>(data);
      return give(blob, std::move(made));
    });
  }

  // A copy of text gains a terminator.
  HResult COM_CALL CreateBlob(const void* data, uint32_t size, CodePage encoding, IDxcBlobEncoding** blob) override {
    return guarded(blob, [&] {
      const std::string terminator(encoding == CodePage::Utf8   ? 1
                                   : encoding == CodePage::Wide ? sizeof(wchar_t)
                                                                : 0,
                                   0);
      std::string bytes(bytes_of({data, size}));
      if (!bytes.ends_with(terminator)) bytes += terminator;
      return give(blob, owning_blob(std::move(bytes), encoding));
    });
  }

  HResult COM_CALL LoadFile(WideText path, const CodePage* encoding, IDxcBlobEncoding** blob) override {
    return load_file(path, encoding, blob);
  }
  HResult COM_CALL CreateReadOnlyStreamFromBlob(IDxcBlob* blob, IStream** stream) override {
    return guarded(stream, [&] { return blob ? give(stream, stream_of(blob)) : kNullPointer; });
  }
  HResult COM_CALL CreateDefaultIncludeHandler(IDxcIncludeHandler** handler) override {
    return guarded(handler, [&] { return give(handler, make<DiskIncludeHandler>()); });
  }
  HResult COM_CALL GetBlobAsUtf8(IDxcBlob* blob, IDxcBlobUtf8** text) override {
    return convert_text(blob, text, utf8_blob);
  }
  HResult COM_CALL GetBlobAsWide(IDxcBlob* blob, IDxcBlobWide** text) override {
    return convert_text(blob, text, wide_blob);
  }

  HResult COM_CALL GetDxilContainerPart(const DxcBuffer* container, uint32_t code, void** data,
                                        uint32_t* size) override {
    if (!container || !data || !size) return kInvalidArgument;
    return guarded(data, [&] {
      const std::optional<std::vector<ContainerPart>> parts = container_parts(bytes_of(*container));
      if (!parts) return kContainerInvalid;
      const auto part = std::ranges::find(*parts, code, [](const ContainerPart& one) { return four_cc(one.code); });
      if (part == parts->end()) return kMissingPart;
      *data = const_cast<char*>(part->contents.data());
      return give(size, static_cast<uint32_t>(part->contents.size()));
    });
  }

  HResult COM_CALL CreateReflection(const DxcBuffer* data, const Guid& id, void** reflection) override {
    if (!data || !data->data || data->encoding != CodePage::Unknown || !reflection) return kInvalidArgument;
    return guarded(reflection, [&] { return create_reflection(bytes_of(*data), id, reflection); });
  }

  HResult COM_CALL BuildArguments(WideText source_name, WideText entry_point, WideText profile,
                                  const WideText* arguments, uint32_t argument_count, const DxcDefine* defines,
                                  uint32_t define_count, IDxcCompilerArgs** built) override {
    const ArgumentPieces pieces{source_name,
                                entry_point,
                                profile,
                                arguments,
                                arguments ? argument_count : 0,
                                defines,
                                defines ? define_count : 0};
    return guarded(built, [&] { return give(built, argument_list(join_arguments(pieces))); });
  }

  HResult COM_CALL GetPDBContents(IDxcBlob* pdb, IDxcBlob** hash, IDxcBlob** container) override {
    if (hash) *hash = nullptr;
    return guarded(container, [&] {
      if (!pdb) return kNullPointer;
      std::optional<PdbContents> contents = open_pdb(bytes_of(pdb));
      if (!contents) return kFailed;
      BlobRef inner = owning_blob(std::move(contents->container));
      if (hash) give(hash, owning_blob(std::move(contents->digest)));
      return give(container, std::move(inner));
    });
  }

  HResult COM_CALL SetMalloc(IMalloc* /*allocator*/) override { return kNotImplemented; }  // As in DXC.
  HResult COM_CALL CreateBlobFromFile(WideText path, const CodePage* encoding, IDxcBlobEncoding** blob) override {
    return LoadFile(path, encoding, blob);
  }
  HResult COM_CALL CreateBlobWithEncodingFromPinned(const void* data, uint32_t size, CodePage encoding,
                                                    IDxcBlobEncoding** blob) override {
    return CreateBlobFromPinned(data, size, encoding, blob);
  }
  HResult COM_CALL CreateBlobWithEncodingOnHeapCopy(const void* data, uint32_t size, CodePage encoding,
                                                    IDxcBlobEncoding** blob) override {
    return CreateBlob(data, size, encoding, blob);
  }
  HResult COM_CALL CreateBlobWithEncodingOnMalloc(const void* data, IMalloc* allocator, uint32_t size,
                                                  CodePage encoding, IDxcBlobEncoding** blob) override {
    return MoveToBlob(data, allocator, size, encoding, blob);
  }
  HResult COM_CALL CreateIncludeHandler(IDxcIncludeHandler** handler) override {
    return CreateDefaultIncludeHandler(handler);
  }
  HResult COM_CALL CreateStreamFromBlobReadOnly(IDxcBlob* blob, IStream** stream) override {
    return CreateReadOnlyStreamFromBlob(blob, stream);
  }
  HResult COM_CALL GetBlobAsUtf8(IDxcBlob* blob, IDxcBlobEncoding** text) override {
    return convert_text(blob, text, utf8_blob);
  }
  HResult COM_CALL GetBlobAsWide(IDxcBlob* blob, IDxcBlobEncoding** text) override {
    return convert_text(blob, text, wide_blob);
  }
};

}  // namespace

HResult create_utils(const Guid& id, void** object) { return make<Utils>()->QueryInterface(id, object); }

}  // namespace sheen::com
