#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "sheen/file_source.h"

namespace sheen::driver {

// Makes the bytes of the file at `path` UTF-8, or ends the compile.
void decode_text(std::string_view path, std::string& bytes, Diagnostics& diagnostics);

// As UTF-8. `kind` says what the file is, in the error that ends the compile if it cannot be read.
std::string read_text_file(const std::string& path, std::string_view kind, FileSource& files, Diagnostics& diagnostics);

// Splits text as Windows splits a command line: quotes group, and a backslash is special only before a quote.
// A line that starts with `#` is a comment.
std::vector<std::string> split_arguments(std::string_view text);

// Replaces each `@FILE` with the arguments in that file, and adds its path to `paths_read`.
std::vector<std::string> expand_response_files(std::span<const std::string_view> arguments, FileSource& files,
                                               std::vector<std::string>& paths_read, Diagnostics& diagnostics);

}  // namespace sheen::driver
