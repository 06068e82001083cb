#include "kernel/intel/ocloc.h"

#include <algorithm>

#include "kernel/intel/zebin.h"
#include "os/os.h"
#include "os/process.h"

namespace sheen::kernel::intel {
namespace {

constexpr size_t kLongestLog = 2000;
constexpr std::string_view kLibraryKernel = "Intel_Symbol_Table_Void_Program";  // Its section has the exports.

class Ocloc {
 public:
  Ocloc(const Build& build, Diagnostics& diagnostics) : build_(build), diagnostics_(diagnostics) {
    std::error_code error = scratch_.error();
    os::OpenFile file;
    if (!error) error = file.open(path_of("kernel.spv"), os::Access::Create);
    if (!error) error = file.write_and_close(build.spirv);
    if (error) diagnostics.fatal({}, "cannot write ocloc's input in '{}': {}", scratch_.path(), error.message());
  }

  Binary run() {
    Binary result{compile("zebin", build_.wants_assembly)};
    const Zebin binary(result.bytes);
    check(binary);
    if (build_.wants_assembly) result.assembly = assembly_of(binary);
    if (build_.traces_rays && !asks_for_ray_globals(binary)) {
      const std::string older = compile("patchtokens", false);
      std::optional<std::string> completed = add_ray_globals(binary, Zebin(older));
      if (!completed) fail("made a binary that does not ask the driver for the ray units");
      result.bytes = std::move(*completed);
    }
    // The vector compiler keeps no copy of the module, in which is the reflection.
    if (Zebin(result.bytes).spirv().empty()) result.bytes = Zebin(result.bytes).with_spirv(build_.spirv);
    return result;
  }

 private:
  std::string path_of(std::string_view name) const { return format("{}/{}", scratch_.path(), name); }

  // Empty if it cannot be read.
  std::string read(std::string_view name) const {
    std::string bytes(os::status(path_of(name)).size, '\0');
    os::OpenFile file;
    if (file.open(path_of(name), os::Access::Read)) return {};
    for (size_t done = 0, count = 0; done < bytes.size(); done += count) {
      if (file.read(std::span(bytes).subspan(done), count) || count == 0) return {};
    }
    return bytes;
  }

  [[noreturn]] void fail(std::string_view what) {
    diagnostics_.error({}, "ocloc, compiling for {}, {}", build_.device, what);
    std::string log = read("log").substr(0, kLongestLog);
    log = log.substr(0, std::min(log.find("Command was:"), log.find("Build succeeded.")));
    if (log.starts_with("Compilation from IR")) log.erase(0, log.find('\n'));
    log.erase(log.find_last_not_of(" \r\n") + 1);
    if (!log.empty()) diagnostics_.note({}, "it said: {}", log.substr(log.find_first_not_of(" \r\n")));
    throw CompileAborted{};
  }

  std::string compile(const std::string& container, bool dumps) {
    os::Command command{
        {"ocloc", "compile", "-spirv_input", "-file", "kernel.spv", "-device", std::string(build_.device), "-options",
         build_.options, "--format", container, "-output", container + ".bin", "-output_no_suffix"},
        scratch_.path(),
        path_of("log")};
    if (dumps) command.variables = {"IGC_ShaderDumpEnable=1", "IGC_DumpToCurrentDir=1"};
    const os::Exit exit = os::run(command, &stop_);
    if (exit.error) {
      diagnostics_.fatal({},
                         "--target intel needs Intel's 'ocloc' on the PATH (Debian's package is intel-opencl-icd): {}",
                         exit.error.message());
    }
    if (exit.has_crashed) fail(format("crashed with code {}", exit.status));
    if (exit.status != 0) fail("failed");
    return read(container + ".bin");
  }

  void check(const Zebin& binary) {
    if (!build_.kernel.empty() && binary.code_of(build_.kernel).empty())
      fail(format("reported success but made no code for '{}'", build_.kernel));
    for (const std::string_view name : build_.exports) {
      if (!binary.defines(name)) fail(format("reported success but made no code for '{}'", name));
    }
    if (build_.wave_size != 0 && binary.simd_size() != build_.wave_size)
      fail(format("built waves of {} lanes, not {}", binary.simd_size(), build_.wave_size));
    for (const std::string_view name : binary.undefined_symbols()) fail(format("left '{}' undefined", name));
  }

  // The compiler dumps each of its attempts, as X.asm and X.dat. We want the one whose code it kept.
  std::string assembly_of(const Zebin& binary) {
    const std::string_view kept = binary.code_of(build_.kernel.empty() ? kLibraryKernel : build_.kernel);
    for (const std::string& name : os::entries_of(scratch_.path())) {
      if (!name.ends_with(".asm")) continue;
      const std::string code = read(name.substr(0, name.rfind('.')) + ".dat");
      if (!code.empty() && kept.starts_with(code)) return read(name);
    }
    fail("wrote no assembly");
  }

  const Build& build_;
  Diagnostics& diagnostics_;
  os::DeferredStop stop_;
  os::ScratchDirectory scratch_;
};

}  // namespace

Binary run_ocloc(const Build& build, Diagnostics& diagnostics) { return Ocloc(build, diagnostics).run(); }

}  // namespace sheen::kernel::intel
