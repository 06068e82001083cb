#pragma once

#include "base/digest.h"
#include "sheen/file_source.h"

namespace sheen::hlsl {

// Files that are kept with their digests, so that a preprocessor which has seen the bytes need not copy or compare
// them.
class DigestedFiles : public FileSource {
 public:
  struct Loan {
    std::error_code error;
    const File& file;  // Until the next call.
    Digest digest;
  };

  virtual Loan lend(const std::string& path) = 0;

  std::error_code read(const std::string& path, File& file) final {
    const Loan loan = lend(path);
    file = loan.file;
    return loan.error;
  }
};

}  // namespace sheen::hlsl
