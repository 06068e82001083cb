#include "driver/container_edits.h"

#include "dxil/container/container.h"
#include "dxil/container/digest.h"
#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/root_signatures.h"
#include "sheen/container.h"

namespace sheen::driver {
namespace {

// The parts that a reader of reflection needs, each with its header.
std::string reflection_parts(const dxil::Container& container) {
  dxil::Bytes bytes;
  for (const std::string_view code : {"STAT", "RDAT"}) {
    const std::optional<dxil::Input> part = container.find(code);
    if (!part) break;
    dxil::append(bytes, code);
    dxil::append_words(bytes, {dxil::count_of(*part)});
    dxil::append(bytes, part->bytes());
  }
  return {bytes.begin(), bytes.end()};
}

// Containers for the oldest validators do not hold theirs.
std::string shader_hash(const dxil::Container& container) {
  if (const std::optional<dxil::Input> part = container.find("HASH")) return std::string(part->bytes());
  const std::optional<dxil::Input> program = container.find("DXIL");
  if (!program) return {};
  const std::string_view bitcode = dxil::bitcode_of(*program).bytes();
  dxil::Bytes bytes;
  dxil::append_words(bytes, {0});
  dxil::append(bytes, dxil::md5({reinterpret_cast<const uint8_t*>(bitcode.data()), bitcode.size()}));
  return {bytes.begin(), bytes.end()};
}

class ContainerEditor {
 public:
  ContainerEditor(CompileResult& result, const Options& options, FileSource& files, Diagnostics& diagnostics)
      : result_(result), options_(options), files_(files), diagnostics_(diagnostics) {}

  void run(bool copies_all) {
    std::string& object = result_.object;
    if (!options_.wanted_root_signature_path.empty())
      dxil::verify_root_signature(object, read_container(options_.wanted_root_signature_path), diagnostics_);
    if (!options_.new_root_signature_path.empty())
      object = dxil::replace_root_signature(object, read_container(options_.new_root_signature_path), diagnostics_);
    if (diagnostics_.has_errors()) return;
    const dxil::Container container(object, diagnostics_);
    copy_parts(container, copies_all);
    object = options_.extracts_root_signature ? result_.root_signature : with_parts_changed(container);
  }

 private:
  std::string read(const std::string& path) {
    File file;
    if (const std::error_code error = files_.read_named(path, file))
      diagnostics_.fatal({}, "cannot read '{}': {}", path, error.message());
    result_.dependencies.push_back(path);
    return std::move(file.bytes);
  }

  std::string read_container(const std::string& path) {
    std::string bytes = read(path);
    if (!dxil::is_container(bytes)) diagnostics_.fatal({}, "'{}' is not a compiled root signature or shader", path);
    return bytes;
  }

  void write(FileRole role, const std::string& path, std::string_view bytes, std::string_view what) {
    if (path.empty()) return;
    if (bytes.empty()) diagnostics_.error({}, "the container has no {} to write to '{}'", what, path);
    result_.files.push_back({path, std::string(bytes), role});
  }

  void copy_parts(const dxil::Container& container, bool copies_all) {
    if (copies_all || !options_.reflection_path.empty()) result_.reflection = reflection_parts(container);
    if (copies_all || !options_.hash_path.empty()) result_.hash = shader_hash(container);
    if (options_.extracts_root_signature || !options_.root_signature_path.empty()) {
      result_.root_signature = dxil::extract_root_signature(result_.object, diagnostics_);
    } else if (const std::optional<dxil::Input> signature = container.find("RTS0"); signature && copies_all) {
      // Unchecked, since a pass may have added descriptors that only tools may have.
      const ContainerPart part{"RTS0", signature->bytes()};
      result_.root_signature = assemble_container({&part, 1}, true);
    }
    write(FileRole::Reflection, options_.reflection_path, result_.reflection, "reflection");
    write(FileRole::Hash, options_.hash_path, result_.hash, "hash");
    if (!options_.new_private_path.empty()) private_data_ = read(options_.new_private_path);
    const std::optional<dxil::Input> old = container.find("PRIV");
    write(FileRole::PrivateData, options_.private_path,
          private_data_ ? *private_data_
          : old         ? old->bytes()
                        : std::string_view{},
          "private data");
  }

  bool is_left_out(std::string_view code) const {
    return (code == "STAT" && options_.dxil.strip_reflection) ||
           (code == "RTS0" && options_.dxil.strip_root_signature) || (code == "ILDB" && options_.strips_debug) ||
           (code == "PRIV" && (options_.strips_private || private_data_));
  }

  std::string with_parts_changed(const dxil::Container& container) {
    std::vector<ContainerPart> parts;
    for (const dxil::Container::Part& part : container.parts()) {
      if (!is_left_out(part.code)) parts.push_back({part.code, part.contents.bytes()});
    }
    if (!private_data_ && parts.size() == container.parts().size()) return std::move(result_.object);
    if (private_data_) parts.push_back({"PRIV", *private_data_});
    if (options_.action == Action::Dump) container.check_digest(Severity::Error);  // A new digest would hide damage.
    return assemble_container(parts, dxil::is_signed(result_.object));
  }

  CompileResult& result_;
  const Options& options_;
  FileSource& files_;
  Diagnostics& diagnostics_;
  std::optional<std::string> private_data_;  // From -setprivate.
};

}  // namespace

void edit_container(CompileResult& result, const Options& options, bool copies_all, FileSource& files,
                    Diagnostics& diagnostics) {
  ContainerEditor(result, options, files, diagnostics).run(copies_all);
}

}  // namespace sheen::driver
