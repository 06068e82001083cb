// IDxcPdbUtils2, and IDxcPdbUtils, which gives the same texts as BSTRs.
#include "dxcompiler/blob.h"
#include "dxcompiler/classes.h"
#include "dxcompiler/text.h"
#include "dxcompiler/version.h"

namespace sheen::com {
namespace {

// What is empty is given as null.
HResult give_text(std::string_view text, IDxcBlobWide** result) {
  return guarded(result, [&] { return text.empty() ? kOk : give(result, wide_blob(text)); });
}

HResult give_text(std::string_view text, BasicString* result) {
  return guarded(result, [&] { return text.empty() ? kOk : give(result, basic_string(widen(text))); });
}

template <class Text>
HResult give_item(const std::vector<std::string>& list, uint32_t index, Text* result) {
  return index < list.size() ? give_text(list[index], result) : kInvalidArgument;
}

template <class List>
HResult give_count(const List& list, uint32_t* count) {
  return give(count, static_cast<uint32_t>(list.size()));
}

// A record, in the lists that callers ask for.
struct PdbLists {
  PdbLists() = default;
  explicit PdbLists(DebugRecord read) : record(std::move(read)) {
    for (const RecordedFile& file : record.files) source_names.push_back(native_path(file.name));
    if (!source_names.empty()) main_file = source_names[0];
    for (const RecordedOption& option : record.options) {
      const size_t first = arguments.size();
      if (!option.name.empty()) arguments.push_back('-' + option.name);
      if (!option.value.empty()) arguments.push_back(option.value);
      if (option.name == "E") {
        entry_point = option.value;
      } else if (option.name == "T") {
        profile = option.value;
      } else if (option.name == "D") {
        defines.push_back(option.value);
      } else {
        flags.insert(flags.end(), arguments.begin() + static_cast<ptrdiff_t>(first), arguments.end());
      }
    }
    if (entry_point.empty() && !arguments.empty() && !profile.starts_with("lib")) entry_point = "main";
  }

  DebugRecord record;
  std::vector<std::string> source_names;
  std::vector<std::string> arguments;
  std::vector<std::string> flags;  // The arguments, but for those below.
  std::vector<std::string> defines;
  std::string entry_point;
  std::string profile;
  std::string main_file;
};

class PdbUtils final : public Object<IDxcPdbUtils2, IDxcPdbUtils> {
 public:
  HResult COM_CALL Load(IDxcBlob* pdb_or_shader) override {
    if (!pdb_or_shader) return kNullPointer;
    return guarded([&] {
      pdb_ = PdbLists(read_debug_record(bytes_of(pdb_or_shader)));
      return pdb_.record.succeeded ? kOk : kInvalidArgument;
    });
  }

  HResult COM_CALL GetSourceCount(uint32_t* count) override { return give_count(pdb_.source_names, count); }
  HResult COM_CALL GetFlagCount(uint32_t* count) override { return give_count(pdb_.flags, count); }
  HResult COM_CALL GetArgCount(uint32_t* count) override { return give_count(pdb_.arguments, count); }
  HResult COM_CALL GetArgPairCount(uint32_t* count) override { return give_count(pdb_.record.options, count); }
  HResult COM_CALL GetDefineCount(uint32_t* count) override { return give_count(pdb_.defines, count); }
  int COM_CALL IsFullPDB() override { return pdb_.record.has_debug_module; }
  int COM_CALL IsPDBRef() override { return pdb_.record.files.empty(); }

  HResult COM_CALL GetSource(uint32_t index, IDxcBlobEncoding** source) override {
    if (index >= pdb_.record.files.size()) return kInvalidArgument;
    return guarded(source, [&] { return give(source, utf8_blob(pdb_.record.files[index].text)); });
  }
  HResult COM_CALL GetHash(IDxcBlob** hash) override {
    return guarded(hash,
                   [&] { return pdb_.record.hash.empty() ? kFailed : give(hash, owning_blob(pdb_.record.hash)); });
  }
  HResult COM_CALL GetVersionInfo(IDxcVersionInfo** version) override {
    const std::optional<CompilerVersion>& compiler = pdb_.record.compiler;
    return guarded(version, [&] { return compiler ? give(version, make<Versioned<>>(*compiler)) : kFailed; });
  }

  HResult COM_CALL GetSourceName(uint32_t index, IDxcBlobWide** text) override {
    return give_item(pdb_.source_names, index, text);
  }
  HResult COM_CALL GetFlag(uint32_t index, IDxcBlobWide** text) override { return give_item(pdb_.flags, index, text); }
  HResult COM_CALL GetArg(uint32_t index, IDxcBlobWide** text) override {
    return give_item(pdb_.arguments, index, text);
  }
  HResult COM_CALL GetDefine(uint32_t index, IDxcBlobWide** text) override {
    return give_item(pdb_.defines, index, text);
  }
  HResult COM_CALL GetTargetProfile(IDxcBlobWide** text) override { return give_text(pdb_.profile, text); }
  HResult COM_CALL GetEntryPoint(IDxcBlobWide** text) override { return give_text(pdb_.entry_point, text); }
  HResult COM_CALL GetMainFileName(IDxcBlobWide** text) override { return give_text(pdb_.main_file, text); }
  HResult COM_CALL GetName(IDxcBlobWide** text) override { return give_text(pdb_.record.pdb_name, text); }
  HResult COM_CALL GetArgPair(uint32_t index, IDxcBlobWide** name, IDxcBlobWide** value) override {
    return give_pair(index, name, value);
  }

  HResult COM_CALL GetSourceName(uint32_t index, BasicString* text) override {
    return give_item(pdb_.source_names, index, text);
  }
  HResult COM_CALL GetFlag(uint32_t index, BasicString* text) override { return give_item(pdb_.flags, index, text); }
  HResult COM_CALL GetArg(uint32_t index, BasicString* text) override { return give_item(pdb_.arguments, index, text); }
  HResult COM_CALL GetDefine(uint32_t index, BasicString* text) override {
    return give_item(pdb_.defines, index, text);
  }
  HResult COM_CALL GetTargetProfile(BasicString* text) override { return give_text(pdb_.profile, text); }
  HResult COM_CALL GetEntryPoint(BasicString* text) override { return give_text(pdb_.entry_point, text); }
  HResult COM_CALL GetMainFileName(BasicString* text) override { return give_text(pdb_.main_file, text); }
  HResult COM_CALL GetName(BasicString* text) override { return give_text(pdb_.record.pdb_name, text); }
  HResult COM_CALL GetArgPair(uint32_t index, BasicString* name, BasicString* value) override {
    return give_pair(index, name, value);
  }

  // Only a PDBI part holds these, which neither Sheen nor DXC writes.
  HResult COM_CALL GetLibraryPDBCount(uint32_t* count) override { return give(count, 0); }
  HResult COM_CALL GetLibraryPDB(uint32_t, IDxcPdbUtils2**, IDxcBlobWide**) override { return kInvalidArgument; }
  HResult COM_CALL GetCustomToolchainID(uint32_t* id) override { return give(id, 0); }
  HResult COM_CALL GetCustomToolchainData(IDxcBlob** data) override { return give(data, nullptr); }
  HResult COM_CALL GetWholeDxil(IDxcBlob** shader) override { return give(shader, nullptr); }

  // DXC has withdrawn these.
  HResult COM_CALL GetFullPDB(IDxcBlob**) override { return kNotImplemented; }
  HResult COM_CALL SetCompiler(IDxcCompiler3*) override { return kNotImplemented; }
  HResult COM_CALL CompileForFullPDB(IDxcResult**) override { return kNotImplemented; }
  HResult COM_CALL OverrideArgs(const DxcArgPair*, uint32_t) override { return kNotImplemented; }
  HResult COM_CALL OverrideRootSignature(WideText) override { return kNotImplemented; }

 private:
  template <class Text>
  HResult give_pair(uint32_t index, Text* name, Text* value) const {
    if (!name || !value) return kNullPointer;
    if (index >= pdb_.record.options.size()) return kInvalidArgument;
    const HResult status = give_text(pdb_.record.options[index].name, name);
    return failed(status) ? status : give_text(pdb_.record.options[index].value, value);
  }

  PdbLists pdb_;
};

}  // namespace

HResult create_pdb_utils(const Guid& id, void** object) { return make<PdbUtils>()->QueryInterface(id, object); }

}  // namespace sheen::com
