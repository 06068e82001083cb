#include "sheen/container.h"

#include "driver/arguments.h"
#include "dxil/container/container.h"
#include "dxil/container/digest.h"
#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/read/recorded_source.h"

namespace sheen {
namespace {

void adopt_source(dxil::RecordedSource source, DebugRecord& record) {
  if (!source.arguments.empty()) {
    MemoryFiles no_files;
    Diagnostics unread;
    source.options = driver::parse_arguments(source.arguments, no_files, unread, {.has_source = true}).given;
  }
  record.files = std::move(source.files);
  for (GivenOption& option : source.options)
    record.options.push_back({std::move(option.name), std::move(option.value)});
}

void read_debug_parts(const dxil::Container& container, DebugRecord& record) {
  constexpr size_t kNameAt = 4;
  if (const std::optional<dxil::Input> part = container.find("VERS")) record.compiler = dxil::read_version_part(*part);
  if (const std::optional<dxil::Input> part = container.find("HASH")) record.hash = part->bytes();
  if (const std::optional<dxil::Input> part = container.find("ILDN")) record.pdb_name = part->text(kNameAt);
  const std::optional<dxil::Input> module = container.find("ILDB");
  record.has_debug_module = module.has_value();
  if (const std::optional<dxil::Input> part = container.find("SRCI")) {
    adopt_source(dxil::source_in_part(*part), record);
  } else if (module) {
    adopt_source(dxil::source_in_module(dxil::bitcode_of(*module)), record);
  }
}

}  // namespace

std::optional<std::vector<ContainerPart>> container_parts(std::string_view container) {
  Diagnostics unread;
  try {
    const dxil::Container whole(container, unread);
    std::vector<ContainerPart> parts;
    for (const dxil::Container::Part& part : whole.parts()) parts.push_back({part.code, part.contents.bytes()});
    return parts;
  } catch (const CompileAborted&) {
    return std::nullopt;
  }
}

bool has_true_digest(std::string_view container) {
  Diagnostics unread;
  try {
    dxil::Container(container, unread).check_digest(Severity::Error);
  } catch (const CompileAborted&) {
    return false;
  }
  // `check_digest` lets pass the marks of an unsigned container, which are one byte repeated.
  const std::string_view digest = container.substr(4, sizeof(dxil::Digest));
  return digest.find_first_not_of(digest[0]) != std::string_view::npos;
}

std::string assemble_container(std::span<const ContainerPart> parts, bool is_signed) {
  std::vector<dxil::Part> copies;
  for (const bool is_private : {false, true}) {
    for (const ContainerPart& part : parts) {
      if ((part.code == "PRIV") == is_private) copies.push_back(dxil::kept_part(part.code, part.contents));
    }
  }
  const dxil::Bytes bytes = dxil::assemble(copies, is_signed);
  return {bytes.begin(), bytes.end()};
}

std::optional<PdbContents> open_pdb(std::string_view pdb) {
  Diagnostics unread;
  try {
    return PdbContents{dxil::digest_of_pdb(pdb, unread), dxil::container_of_pdb(pdb, unread)};
  } catch (const CompileAborted&) {
    return std::nullopt;
  }
}

DebugRecord read_debug_record(std::string_view bytes) {
  Diagnostics diagnostics;
  DebugRecord record;
  try {
    if (dxil::is_pdb(bytes)) {
      const std::string container = dxil::container_of_pdb(bytes, diagnostics);
      read_debug_parts(dxil::Container(container, diagnostics), record);
    } else if (dxil::is_container(bytes)) {
      read_debug_parts(dxil::Container(bytes, diagnostics), record);
    } else {
      const dxil::Input module(bytes, diagnostics);
      adopt_source(dxil::source_in_module(bytes.starts_with("BC") ? module : dxil::bitcode_of(module)), record);
      record.has_debug_module = true;
    }
  } catch (const CompileAborted&) {
    return {.diagnostics = diagnostics.render({})};
  }
  record.succeeded = true;
  return record;
}

}  // namespace sheen
