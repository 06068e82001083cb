#include "sheen/validate.h"

#include "driver/compile.h"
#include "driver/guarded.h"
#include "dxil/validate.h"

namespace sheen {

ValidateResult validate(std::string_view container, Validation what) {
  std::string writers_faults;
  ValidateResult outcome = driver::guarded<ValidateResult>([&](ValidateResult& result, Diagnostics& diagnostics) {
    if (what == Validation::RootSignature) {
      result.container = dxil::check_root_signature_alone(container, diagnostics);
      return;
    }
    constexpr std::string_view kArguments[] = {"-no-warnings", "program.dxil"};
    MemoryFiles files;
    files.add(kArguments[1], dxil::check_form(container, diagnostics));
    CompileResult rewritten = driver::compile(kArguments, files, {.is_validating = true});
    writers_faults = std::move(rewritten.diagnostics);
    if (!rewritten.succeeded)
      diagnostics.fatal({}, "the program breaks a rule or cannot be checked, and is not signed");
    dxil::check_agreement(container, rewritten.object, diagnostics);
    result.container = dxil::signed_copy(container, diagnostics);
  });
  outcome.diagnostics.insert(0, writers_faults);
  return outcome;
}

}  // namespace sheen
