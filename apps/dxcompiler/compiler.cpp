// IDxcCompiler3, and the two older interfaces, which take the same things in pieces.
#include "dxcompiler/arguments.h"
#include "dxcompiler/classes.h"
#include "dxcompiler/result.h"
#include "dxcompiler/text.h"
#include "dxcompiler/version.h"

namespace sheen::com {
namespace {

// Only LoadSource is called: many handlers live on the stack, and some answer QueryInterface falsely.
class HandlerFiles final : public FileSource {
 public:
  explicit HandlerFiles(IDxcIncludeHandler* handler) : handler_(handler) {}

  std::error_code read(const std::string& path, File& file) override {
    const Ref<IDxcBlob> blob = load(native_path(path));
    if (!blob) return std::make_error_code(std::errc::no_such_file_or_directory);
    file.bytes = with_mark(bytes_of(blob.get()), encoding_of(blob.get()));
    return {};
  }

  std::error_code read_named(const std::string& path, File& file) override {
    const Ref<IDxcBlob> blob = load(path);
    if (!blob) return std::make_error_code(std::errc::no_such_file_or_directory);
    file.bytes = bytes_of(blob.get());
    return {};
  }

 private:
  Ref<IDxcBlob> load(std::string_view path) {
    Ref<IDxcBlob> blob;
    if (!handler_ || failed(handler_->LoadSource(widen(path).c_str(), blob.put()))) return {};
    return blob;
  }

  IDxcIncludeHandler* handler_;
};

Ref<Result> compile_buffer(const DxcBuffer& source, std::span<const std::string> arguments, IDxcIncludeHandler* handler,
                           DebugPlace debug_place) {
  HandlerFiles files(handler);
  return make<Result>(
      compile_source(with_mark(bytes_of(source), source.encoding), views_of(arguments), files, debug_place));
}

Ref<Result> compile_blob(IDxcBlob* source, std::span<const std::string> arguments, IDxcIncludeHandler* handler,
                         DebugPlace debug_place) {
  return compile_buffer({source->GetBufferPointer(), source->GetBufferSize(), encoding_of(source)}, arguments, handler,
                        debug_place);
}

CompileResult list_object(std::string_view object) {
  constexpr std::string_view kArguments[] = {"-dumpbin", "shader"};
  MemoryFiles no_files;
  return compile_source(object, kArguments, no_files);
}

bool is_result(const Guid& id) { return id == IDxcResult::kId || id == IDxcOperationResult::kId; }

class Compiler final : public Versioned<IDxcCompiler3, IDxcCompiler2> {
 public:
  HResult COM_CALL Compile(const DxcBuffer* source, const WideText* arguments, uint32_t argument_count,
                           IDxcIncludeHandler* handler, const Guid& id, void** result) override {
    const ArgumentPieces pieces{.arguments = arguments, .argument_count = argument_count};
    if (!source || !result || pieces.lacks_an_array() || !is_result(id)) return kInvalidArgument;
    return guarded(result, [&] {
      return compile_buffer(*source, join_arguments(pieces), handler, DebugPlace::Pdb)->QueryInterface(id, result);
    });
  }

  HResult COM_CALL Disassemble(const DxcBuffer* object, const Guid& id, void** result) override {
    if (!object || !result || !is_result(id)) return kInvalidArgument;
    return guarded(result, [&] {
      CompileResult listed = list_object(bytes_of(*object));
      const Ref<Result> made = make<Result>(listed.succeeded ? kOk : kContainerInvalid, OutputKind::Disassembly,
                                            std::move(listed.diagnostics));
      if (listed.succeeded) made->set(OutputKind::Disassembly, utf8_blob(std::move(listed.text)));
      return made->QueryInterface(id, result);
    });
  }

  HResult COM_CALL Compile(IDxcBlob* source, WideText source_name, WideText entry_point, WideText profile,
                           const WideText* arguments, uint32_t argument_count, const DxcDefine* defines,
                           uint32_t define_count, IDxcIncludeHandler* handler, IDxcOperationResult** result) override {
    return CompileWithDebug(source, source_name, entry_point, profile, arguments, argument_count, defines, define_count,
                            handler, result, nullptr, nullptr);
  }

  HResult COM_CALL CompileWithDebug(IDxcBlob* source, WideText source_name, WideText entry_point, WideText profile,
                                    const WideText* arguments, uint32_t argument_count, const DxcDefine* defines,
                                    uint32_t define_count, IDxcIncludeHandler* handler, IDxcOperationResult** result,
                                    wchar_t** pdb_name, IDxcBlob** pdb) override {
    const ArgumentPieces pieces{source_name, entry_point, profile, arguments, argument_count, defines, define_count};
    if (!source || !result || !profile || pieces.lacks_an_array()) return kInvalidArgument;
    if (pdb_name) *pdb_name = nullptr;
    if (pdb) *pdb = nullptr;
    return guarded(result, [&] {
      Ref<Result> made =
          compile_blob(source, join_arguments(pieces), handler, pdb ? DebugPlace::Pdb : DebugPlace::Container);
      Ref<IDxcBlob> contents;
      Ref<IDxcBlobWide> name;
      made->GetOutput(OutputKind::Pdb, IDxcBlob::kId, contents.put_void(), name.put());
      if (pdb_name && name) *pdb_name = task_string(name->GetStringPointer());
      if (pdb) *pdb = contents.detach();
      return give(result, std::move(made));
    });
  }

  HResult COM_CALL Preprocess(IDxcBlob* source, WideText source_name, const WideText* arguments,
                              uint32_t argument_count, const DxcDefine* defines, uint32_t define_count,
                              IDxcIncludeHandler* handler, IDxcOperationResult** result) override {
    const ArgumentPieces pieces{source_name, nullptr, nullptr, arguments, argument_count, defines, define_count};
    if (!source || !result || pieces.lacks_an_array()) return kInvalidArgument;
    return guarded(result, [&] {
      std::vector<std::string> words = join_arguments(pieces);
      words.emplace_back("-P");
      return give(result, compile_blob(source, words, handler, DebugPlace::Pdb));
    });
  }

  HResult COM_CALL Disassemble(IDxcBlob* object, IDxcBlobEncoding** listing) override {
    if (!object || !listing) return kInvalidArgument;
    return guarded(listing, [&] {
      CompileResult listed = list_object(bytes_of(object));
      return listed.succeeded ? give(listing, utf8_blob(std::move(listed.text))) : kContainerInvalid;
    });
  }
};

}  // namespace

HResult create_compiler(const Guid& id, void** object) { return make<Compiler>()->QueryInterface(id, object); }

}  // namespace sheen::com
