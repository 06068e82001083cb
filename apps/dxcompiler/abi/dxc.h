// The binary interface of DXC's library. Interfaces and methods keep their names, so that its manual applies.
#pragma once

#include "dxcompiler/abi/com.h"

namespace sheen::com {

inline constexpr Guid kCompilerClass = guid("73e22d93-e6ce-47f3-b5bf-f0664f39c1b0");
inline constexpr Guid kCompilerArgsClass = guid("3e56ae82-224d-470f-a1a1-fe3016ee9f9d");
inline constexpr Guid kContainerBuilderClass = guid("94134294-411f-4574-b4d0-8741e25240d2");
inline constexpr Guid kContainerReflectionClass = guid("b9f54489-55b8-400c-ba3a-1675e4728b91");
inline constexpr Guid kLinkerClass = guid("ef6a8087-b0ea-4d56-9e45-d07e1a8b7806");
inline constexpr Guid kPdbUtilsClass = guid("54621dfb-f2ce-457e-ae8c-ec355faeec7c");
inline constexpr Guid kUtilsClass = guid("6245d6af-66e0-48fd-80b4-4d271796748c");  // Also IDxcLibrary's.
inline constexpr Guid kValidatorClass = guid("8ca3e215-f728-4cf3-8cdd-88af917587a1");

using CreateInstance = HResult(COM_CALL*)(const Guid& class_id, const Guid& id, void** object);
using CreateInstance2 = HResult(COM_CALL*)(IMalloc* allocator, const Guid& class_id, const Guid& id, void** object);

inline constexpr uint32_t kDxcFacility = 0xAA;
inline constexpr HResult kVerificationFailed = failure(kDxcFacility, 0x09);
inline constexpr HResult kEncodingFailed = failure(kDxcFacility, 0x0C);
inline constexpr HResult kContainerInvalid = failure(kDxcFacility, 0x0D);
inline constexpr HResult kDuplicatePart = failure(kDxcFacility, 0x11);
inline constexpr HResult kMissingPart = failure(kDxcFacility, 0x12);
inline constexpr HResult kIncorrectRootSignature = failure(kDxcFacility, 0x14);

enum class CodePage : uint32_t {
  Unknown = 0,  // Binary, or text that tells its own encoding.
  Utf16 = 1200,
  Utf16BigEndian = 1201,
  Utf32 = 12000,
  Utf32BigEndian = 12001,
  Utf8 = 65001,
  Wide = sizeof(wchar_t) == 2 ? Utf16 : Utf32,
};

enum class OutputKind : uint32_t {
  None,
  Object,
  Errors,
  Pdb,
  ShaderHash,
  Disassembly,
  Hlsl,
  Text,
  Reflection,
  RootSignature,
  ExtraOutputs,
  Remarks,
  TimeReport,
  TimeTrace,
};

inline constexpr uint32_t kValidateInPlace = 1;
inline constexpr uint32_t kValidateRootSignatureOnly = 2;
inline constexpr uint32_t kValidateModuleOnly = 4;

// A part's code, as a number.
constexpr uint32_t four_cc(std::string_view code) {
  uint32_t number = 0;
  for (size_t i = 0; i < 4; ++i) number |= uint32_t{static_cast<uint8_t>(code[i])} << 8 * i;
  return number;
}

struct DxcBuffer {
  const void* data;
  size_t size;
  CodePage encoding;
};

struct DxcDefine {
  WideText name;
  WideText value;  // May be null.
};

struct DxcArgPair {
  WideText name;
  WideText value;
};

struct IDxcBlob : Extends<IUnknown, guid("8ba5fb08-5195-40e2-ac58-0d989c3a0102")> {
  virtual void* COM_CALL GetBufferPointer() = 0;
  virtual size_t COM_CALL GetBufferSize() = 0;
};

struct IDxcBlobEncoding : Extends<IDxcBlob, guid("7241d424-2646-4191-97c0-98e96e42fc68")> {
  virtual HResult COM_CALL GetEncoding(Bool* is_known, CodePage* encoding) = 0;
};

// The buffers of these two count a final null, and their strings do not.
struct IDxcBlobWide : Extends<IDxcBlobEncoding, guid("a3f84eab-0faa-497e-a39c-ee6ed60b2d84")> {
  virtual WideText COM_CALL GetStringPointer() = 0;
  virtual size_t COM_CALL GetStringLength() = 0;
};

struct IDxcBlobUtf8 : Extends<IDxcBlobEncoding, guid("3da636c9-ba71-4024-a301-30cbf125305b")> {
  virtual const char* COM_CALL GetStringPointer() = 0;
  virtual size_t COM_CALL GetStringLength() = 0;
};

struct IDxcIncludeHandler : Extends<IUnknown, guid("7f61fc7d-950d-467f-b3e3-3c02fb49187c")> {
  virtual HResult COM_CALL LoadSource(WideText path, IDxcBlob** source) = 0;
};

struct IDxcCompilerArgs : Extends<IUnknown, guid("73effe2a-70dc-45f8-9690-eff64c02429d")> {
  virtual const WideText* COM_CALL GetArguments() = 0;
  virtual uint32_t COM_CALL GetCount() = 0;
  virtual HResult COM_CALL AddArguments(const WideText* arguments, uint32_t count) = 0;
  virtual HResult COM_CALL AddArgumentsUTF8(const char* const* arguments, uint32_t count) = 0;
  virtual HResult COM_CALL AddDefines(const DxcDefine* defines, uint32_t count) = 0;
};

struct IDxcLibrary : Extends<IUnknown, guid("e5204dc7-d18c-4c3c-bdfb-851673980fe7")> {
  virtual HResult COM_CALL SetMalloc(IMalloc* allocator) = 0;
  virtual HResult COM_CALL CreateBlobFromBlob(IDxcBlob* whole, uint32_t offset, uint32_t size, IDxcBlob** blob) = 0;
  virtual HResult COM_CALL CreateBlobFromFile(WideText path, const CodePage* encoding, IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL CreateBlobWithEncodingFromPinned(const void* data, uint32_t size, CodePage encoding,
                                                            IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL CreateBlobWithEncodingOnHeapCopy(const void* data, uint32_t size, CodePage encoding,
                                                            IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL CreateBlobWithEncodingOnMalloc(const void* data, IMalloc* allocator, uint32_t size,
                                                          CodePage encoding, IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL CreateIncludeHandler(IDxcIncludeHandler** handler) = 0;
  virtual HResult COM_CALL CreateStreamFromBlobReadOnly(IDxcBlob* blob, IStream** stream) = 0;
  virtual HResult COM_CALL GetBlobAsUtf8(IDxcBlob* blob, IDxcBlobEncoding** text) = 0;
  virtual HResult COM_CALL GetBlobAsWide(IDxcBlob* blob, IDxcBlobEncoding** text) = 0;
};

struct IDxcUtils : Extends<IUnknown, guid("4605c4cb-2019-492a-ada4-65f20bb7d67f")> {
  virtual HResult COM_CALL CreateBlobFromBlob(IDxcBlob* whole, uint32_t offset, uint32_t size, IDxcBlob** blob) = 0;
  virtual HResult COM_CALL CreateBlobFromPinned(const void* data, uint32_t size, CodePage encoding,
                                                IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL MoveToBlob(const void* data, IMalloc* allocator, uint32_t size, CodePage encoding,
                                      IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL CreateBlob(const void* data, uint32_t size, CodePage encoding, IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL LoadFile(WideText path, const CodePage* encoding, IDxcBlobEncoding** blob) = 0;
  virtual HResult COM_CALL CreateReadOnlyStreamFromBlob(IDxcBlob* blob, IStream** stream) = 0;
  virtual HResult COM_CALL CreateDefaultIncludeHandler(IDxcIncludeHandler** handler) = 0;
  virtual HResult COM_CALL GetBlobAsUtf8(IDxcBlob* blob, IDxcBlobUtf8** text) = 0;
  virtual HResult COM_CALL GetBlobAsWide(IDxcBlob* blob, IDxcBlobWide** text) = 0;
  virtual HResult COM_CALL GetDxilContainerPart(const DxcBuffer* container, uint32_t code, void** data,
                                                uint32_t* size) = 0;
  virtual HResult COM_CALL CreateReflection(const DxcBuffer* data, const Guid& id, void** reflection) = 0;
  virtual HResult COM_CALL BuildArguments(WideText source_name, WideText entry_point, WideText profile,
                                          const WideText* arguments, uint32_t argument_count, const DxcDefine* defines,
                                          uint32_t define_count, IDxcCompilerArgs** built) = 0;
  virtual HResult COM_CALL GetPDBContents(IDxcBlob* pdb, IDxcBlob** hash, IDxcBlob** container) = 0;
};

struct IDxcOperationResult : Extends<IUnknown, guid("cedb484a-d4e9-445a-b991-ca21ca157dc2")> {
  virtual HResult COM_CALL GetStatus(HResult* status) = 0;
  virtual HResult COM_CALL GetResult(IDxcBlob** primary) = 0;
  virtual HResult COM_CALL GetErrorBuffer(IDxcBlobEncoding** errors) = 0;
};

// DXC declares the last three methods, and IDxcLinker's first, with the default calling convention.
struct IDxcResult : Extends<IDxcOperationResult, guid("58346cda-dde7-4497-9461-6f87af5e0659")> {
  virtual int COM_CALL HasOutput(OutputKind kind) = 0;
  virtual HResult COM_CALL GetOutput(OutputKind kind, const Guid& id, void** object, IDxcBlobWide** name) = 0;
  virtual uint32_t GetNumOutputs() = 0;
  virtual OutputKind GetOutputByIndex(uint32_t index) = 0;
  virtual OutputKind PrimaryOutput() = 0;
};

struct IDxcCompiler : Extends<IUnknown, guid("8c210bf3-011f-4422-8d70-6f9acb8db617")> {
  virtual HResult COM_CALL Compile(IDxcBlob* source, WideText source_name, WideText entry_point, WideText profile,
                                   const WideText* arguments, uint32_t argument_count, const DxcDefine* defines,
                                   uint32_t define_count, IDxcIncludeHandler* handler,
                                   IDxcOperationResult** result) = 0;
  virtual HResult COM_CALL Preprocess(IDxcBlob* source, WideText source_name, const WideText* arguments,
                                      uint32_t argument_count, const DxcDefine* defines, uint32_t define_count,
                                      IDxcIncludeHandler* handler, IDxcOperationResult** result) = 0;
  virtual HResult COM_CALL Disassemble(IDxcBlob* object, IDxcBlobEncoding** listing) = 0;
};

struct IDxcCompiler2 : Extends<IDxcCompiler, guid("a005a9d9-b8bb-4594-b5c9-0e633bec4d37")> {
  virtual HResult COM_CALL CompileWithDebug(IDxcBlob* source, WideText source_name, WideText entry_point,
                                            WideText profile, const WideText* arguments, uint32_t argument_count,
                                            const DxcDefine* defines, uint32_t define_count,
                                            IDxcIncludeHandler* handler, IDxcOperationResult** result,
                                            wchar_t** pdb_name, IDxcBlob** pdb) = 0;
};

struct IDxcCompiler3 : Extends<IUnknown, guid("228b4687-5a6a-4730-900c-9702b2203f54")> {
  virtual HResult COM_CALL Compile(const DxcBuffer* source, const WideText* arguments, uint32_t argument_count,
                                   IDxcIncludeHandler* handler, const Guid& id, void** result) = 0;
  virtual HResult COM_CALL Disassemble(const DxcBuffer* object, const Guid& id, void** result) = 0;
};

struct IDxcLinker : Extends<IUnknown, guid("f1b5be2a-62dd-4327-a1c2-42ac1e1e78e6")> {
  virtual HResult RegisterLibrary(WideText name, IDxcBlob* library) = 0;
  virtual HResult COM_CALL Link(WideText entry_point, WideText profile, const WideText* libraries,
                                uint32_t library_count, const WideText* arguments, uint32_t argument_count,
                                IDxcOperationResult** result) = 0;
};

struct IDxcValidator : Extends<IUnknown, guid("a6e82bd2-1fd7-4826-9811-2857e797f49a")> {
  virtual HResult COM_CALL Validate(IDxcBlob* shader, uint32_t flags, IDxcOperationResult** result) = 0;
};

struct IDxcValidator2 : Extends<IDxcValidator, guid("458e1fd1-b1b2-4750-a6e1-9c10f03bed92")> {
  virtual HResult COM_CALL ValidateWithDebug(IDxcBlob* shader, uint32_t flags, const DxcBuffer* debug_bitcode,
                                             IDxcOperationResult** result) = 0;
};

struct IDxcContainerBuilder : Extends<IUnknown, guid("334b1f50-2292-4b35-99a1-25588d8c17fe")> {
  virtual HResult COM_CALL Load(IDxcBlob* container) = 0;
  virtual HResult COM_CALL AddPart(uint32_t code, IDxcBlob* contents) = 0;
  virtual HResult COM_CALL RemovePart(uint32_t code) = 0;
  virtual HResult COM_CALL SerializeContainer(IDxcOperationResult** result) = 0;
};

struct IDxcContainerReflection : Extends<IUnknown, guid("d2c21b26-8350-4bdc-976a-331ce6f4c54c")> {
  virtual HResult COM_CALL Load(IDxcBlob* container) = 0;
  virtual HResult COM_CALL GetPartCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetPartKind(uint32_t index, uint32_t* code) = 0;
  virtual HResult COM_CALL GetPartContent(uint32_t index, IDxcBlob** contents) = 0;
  virtual HResult COM_CALL FindFirstPartKind(uint32_t code, uint32_t* index) = 0;
  virtual HResult COM_CALL GetPartReflection(uint32_t index, const Guid& id, void** reflection) = 0;
};

struct IDxcVersionInfo : Extends<IUnknown, guid("b04f5b50-2059-4f12-a8ff-a1e0cde1cc7e")> {
  virtual HResult COM_CALL GetVersion(uint32_t* major, uint32_t* minor) = 0;
  virtual HResult COM_CALL GetFlags(uint32_t* flags) = 0;
};

struct IDxcVersionInfo2 : Extends<IDxcVersionInfo, guid("fb6904c4-42f0-4b62-9c46-983af7da7c83")> {
  virtual HResult COM_CALL GetCommitInfo(uint32_t* count, char** hash) = 0;
};

struct IDxcVersionInfo3 : Extends<IUnknown, guid("5e13e843-9d25-473c-9ad2-03b2d0b44b1e")> {
  virtual HResult COM_CALL GetCustomVersionString(char** version) = 0;
};

struct IDxcPdbUtils : Extends<IUnknown, guid("e6c9647e-9d6a-4c3b-b94c-524b5a6c343d")> {
  virtual HResult COM_CALL Load(IDxcBlob* pdb_or_shader) = 0;
  virtual HResult COM_CALL GetSourceCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetSource(uint32_t index, IDxcBlobEncoding** source) = 0;
  virtual HResult COM_CALL GetSourceName(uint32_t index, BasicString* name) = 0;
  virtual HResult COM_CALL GetFlagCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetFlag(uint32_t index, BasicString* flag) = 0;
  virtual HResult COM_CALL GetArgCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetArg(uint32_t index, BasicString* argument) = 0;
  virtual HResult COM_CALL GetArgPairCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetArgPair(uint32_t index, BasicString* name, BasicString* value) = 0;
  virtual HResult COM_CALL GetDefineCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetDefine(uint32_t index, BasicString* define) = 0;
  virtual HResult COM_CALL GetTargetProfile(BasicString* profile) = 0;
  virtual HResult COM_CALL GetEntryPoint(BasicString* entry_point) = 0;
  virtual HResult COM_CALL GetMainFileName(BasicString* name) = 0;
  virtual HResult COM_CALL GetHash(IDxcBlob** hash) = 0;
  virtual HResult COM_CALL GetName(BasicString* name) = 0;
  virtual int COM_CALL IsFullPDB() = 0;
  virtual HResult COM_CALL GetFullPDB(IDxcBlob** pdb) = 0;
  virtual HResult COM_CALL GetVersionInfo(IDxcVersionInfo** version) = 0;
  virtual HResult COM_CALL SetCompiler(IDxcCompiler3* compiler) = 0;
  virtual HResult COM_CALL CompileForFullPDB(IDxcResult** result) = 0;
  virtual HResult COM_CALL OverrideArgs(const DxcArgPair* pairs, uint32_t count) = 0;
  virtual HResult COM_CALL OverrideRootSignature(WideText root_signature) = 0;
};

struct IDxcPdbUtils2 : Extends<IUnknown, guid("4315d938-f369-4f93-95a2-252017cc3807")> {
  virtual HResult COM_CALL Load(IDxcBlob* pdb_or_shader) = 0;
  virtual HResult COM_CALL GetSourceCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetSource(uint32_t index, IDxcBlobEncoding** source) = 0;
  virtual HResult COM_CALL GetSourceName(uint32_t index, IDxcBlobWide** name) = 0;
  virtual HResult COM_CALL GetLibraryPDBCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetLibraryPDB(uint32_t index, IDxcPdbUtils2** pdb, IDxcBlobWide** name) = 0;
  virtual HResult COM_CALL GetFlagCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetFlag(uint32_t index, IDxcBlobWide** flag) = 0;
  virtual HResult COM_CALL GetArgCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetArg(uint32_t index, IDxcBlobWide** argument) = 0;
  virtual HResult COM_CALL GetArgPairCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetArgPair(uint32_t index, IDxcBlobWide** name, IDxcBlobWide** value) = 0;
  virtual HResult COM_CALL GetDefineCount(uint32_t* count) = 0;
  virtual HResult COM_CALL GetDefine(uint32_t index, IDxcBlobWide** define) = 0;
  virtual HResult COM_CALL GetTargetProfile(IDxcBlobWide** profile) = 0;
  virtual HResult COM_CALL GetEntryPoint(IDxcBlobWide** entry_point) = 0;
  virtual HResult COM_CALL GetMainFileName(IDxcBlobWide** name) = 0;
  virtual HResult COM_CALL GetHash(IDxcBlob** hash) = 0;
  virtual HResult COM_CALL GetName(IDxcBlobWide** name) = 0;
  virtual HResult COM_CALL GetVersionInfo(IDxcVersionInfo** version) = 0;
  virtual HResult COM_CALL GetCustomToolchainID(uint32_t* id) = 0;
  virtual HResult COM_CALL GetCustomToolchainData(IDxcBlob** data) = 0;
  virtual HResult COM_CALL GetWholeDxil(IDxcBlob** shader) = 0;
  virtual int COM_CALL IsFullPDB() = 0;
  virtual int COM_CALL IsPDBRef() = 0;
};

}  // namespace sheen::com
