#pragma once

#include "base/unicode.h"
#include "sheen/file_source.h"

namespace sheen::driver {

// What -encoding says of source files without a byte-order mark.
class UnmarkedFiles final : public FileSource {
 public:
  UnmarkedFiles(FileSource& files, Encoding encoding) : files_(files), encoding_(encoding) {}

  std::error_code read(const std::string& path, File& file) override {
    const std::error_code error = files_.read(path, file);
    // HLSL begins with an ASCII character, so a file without this null is UTF-8, whatever the option says.
    if (!error && file.bytes.size() > 1 && file.bytes[1] == '\0') assume_encoding(file.bytes, encoding_);
    return error;
  }
  std::string find_ignoring_case(const std::string& path) override { return files_.find_ignoring_case(path); }
  std::vector<std::string> list(const std::string& directory) override { return files_.list(directory); }

 private:
  FileSource& files_;
  Encoding encoding_;
};

}  // namespace sheen::driver
