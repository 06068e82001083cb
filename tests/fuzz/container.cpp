// An input is a DXIL container, a PDB or a SPIR-V module, and goes to everything that reads one.
#include "sheen/container.h"

#include "sheen/reflect.h"
#include "sheen/validate.h"
#include "tests/fuzz/targets.h"

namespace sheen::fuzz {
namespace {

Seeds container_seeds(const Sample& sample) {
  CompileResult result = compile_checked(sample.options, sample.name, sample.text);
  if (const auto parts = container_parts(result.object)) result.object = assemble_container(*parts, false);
  Seeds seeds{result.object, result.pdb.bytes};
  std::erase(seeds, "");
  return seeds;
}

void run_container(std::string_view input) {
  const ReflectResult reflected = reflect(input);
  if (reflected.succeeded) reflection::to_json(reflected.module);
  read_debug_record(input);
  compile_checked("-dumpbin", "main.dxil", input);
  if (!container_parts(input)) return;

  validate(input, Validation::RootSignature);
  const ValidateResult validated = validate(input);
  require(!validated.succeeded || has_true_digest(validated.container), "what is valid is signed");
  compile_to_both("", "main.dxil", input);
  if (reflected.module.is_library) compile_checked("-link -T lib_6_8", "main.dxil", input);
}

}  // namespace

const Target kContainer{"container", container_seeds, mutate_container, run_container};

}  // namespace sheen::fuzz
