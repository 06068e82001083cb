#include "driver/recompile.h"

#include "driver/arguments.h"
#include "dxil/read.h"
#include "sheen/container.h"

namespace sheen::driver {

Options options_to_recompile(std::string_view recorded, std::vector<std::string> arguments, const Options& command,
                             MemoryFiles& sources, Diagnostics& diagnostics) {
  DebugRecord record = read_debug_record(recorded);
  if (!record.succeeded && (dxil::is_pdb(recorded) || dxil::is_container(recorded)))
    diagnostics.fatal({}, "the debug information in '{}' is damaged", command.input);
  if (record.files.empty()) {
    diagnostics.fatal({}, "'{}' records no source; -recompile needs a PDB, or a container with -Zi's information in it",
                      command.input);
  }
  std::vector<std::string> words;
  for (const RecordedOption& option : record.options) {
    if (!option.name.empty()) words.push_back('-' + option.name);
    if (!option.value.empty()) words.push_back(option.value);
  }
  const Invocation invocation{.has_source = true};
  std::vector<std::string> merged = parse_arguments(words, sources, diagnostics, invocation).lasting_arguments;
  std::erase_if(arguments, [](std::string_view word) { return word == "-recompile" || word == "/recompile"; });
  merged.insert(merged.end(), arguments.begin(), arguments.end());
  if (diagnostics.has_errors()) return command;
  Options options = parse_arguments(merged, sources, diagnostics, invocation);
  options.input = record.files[0].name;
  options.dxil.debug.path = command.dxil.debug.path;
  for (RecordedFile& file : record.files) sources.add(file.name, std::move(file.text));
  return options;
}

}  // namespace sheen::driver
