// Each limit of base/limits.h gives its own located error, on a thread with a small stack.
#include "base/limits.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "base/format.h"
#include "ir/builder.h"
#include "sheen/compile.h"
#include "sheen/reflect.h"
#include "tests/harness/small_stack.h"

namespace sheen::test {
namespace {

// The pattern `count` times. Its {0} counts from zero, and its {1} from one.
std::string copies(uint32_t count, std::string_view pattern) {
  std::string text;
  const bool counts = pattern.find("{0}") != std::string_view::npos;
  for (uint32_t i = 0; i < count; ++i) counts ? text += format(pattern, i, i + 1) : text += pattern;
  return text;
}

class Limits : public testing::Test {
 protected:
  CompileResult build(const std::string& source, std::vector<std::string_view> flags = {}) {
    flags.insert(flags.end(), {"-Tps_6_0", "a.hlsl"});
    CompileResult result;
    on_small_stack([&] { result = compile_source(source, flags, includes_); });
    return result;
  }

  static std::string shader(std::string_view declarations, std::string_view body) {
    return format(
        "RWBuffer<float> o; float k;\n{}\nfloat main(float x : X, uint i : I) : SV_Target {{\n{}\nreturn x; }}",
        declarations, body);
  }

  testing::AssertionResult refuses(const std::string& source, std::string_view message,
                                   std::vector<std::string_view> flags = {}) {
    const std::string text = build(source, std::move(flags)).diagnostics;
    const size_t at = text.find(format(": error: {}", message));  // The colon ends a place.
    if (at != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << text.substr(0, 1000);
  }

  MemoryFiles includes_;
};

TEST_F(Limits, OfText) {
  includes_.add("long.h", std::string(limits::kSourceBytes, ' '));
  EXPECT_TRUE(refuses("#include \"long.h\"", "the source and its includes exceed 64 MiB"));
  EXPECT_TRUE(refuses(std::string(limits::kSourceBytes + 1, '\n'), "the source and its includes exceed 64 MiB"));
  EXPECT_TRUE(refuses(std::string(limits::kTokens + 1, ';'), "the source has more than 4194304 tokens", {"-M"}));
  EXPECT_TRUE(refuses(std::string(limits::kTokenBytes + 1, 'a'), "this token is longer than 65535 bytes"));
  EXPECT_TRUE(refuses("#if " + std::string(limits::kDirectiveTokens + 1, '~'), "this directive has more than"));
  EXPECT_TRUE(refuses("#if " + copies(100000, "("), "the condition is nested too deeply"));
  EXPECT_TRUE(refuses("#if " + copies(100000, "1?1:"), "the condition is nested too deeply"));
}

TEST_F(Limits, OfIncludes) {
  EXPECT_TRUE(refuses("#include \"a.hlsl\"", "includes are nested more than 200 deep"));
  includes_.add("b", copies(1000, "#include \"c\"\n"));
  includes_.add("c", "#pragma once");
  EXPECT_TRUE(refuses(copies(1000, "#include \"b\"\n"), "files are included more than 262144 times"));
}

TEST_F(Limits, OfMacros) {
  EXPECT_TRUE(refuses("#define F(x) x\n" + copies(300, "F(") + copies(300, ")"), "macro arguments are nested"));
  EXPECT_TRUE(refuses("#define F(" + copies(2000, "p{0},") + "last)", "a macro has at most 1024 parameters"));
  const std::string long_string = format("#define A \"{}\"\n", std::string(60000, 'a'));
  EXPECT_TRUE(refuses(long_string + "#define B" + copies(300, " A") + "\nB", "expanding 'B' takes more than", {"-M"}));
  // What a paste makes is counted by its bytes, which is the quickest way to the limits.
  const std::string paste = format("#define A {0} ## {0}\n", std::string(30000, 'a'));
  EXPECT_TRUE(refuses(paste + "#define B" + copies(100, " A") + "\nB", "expanding 'B' takes more than", {"-M"}));
  EXPECT_TRUE(refuses(paste + copies(300, " A"), "expanding the source's macros takes more than", {"-M"}));
}

TEST_F(Limits, OfNesting) {
  constexpr std::string_view kNested = "the source is nested more than 1024 deep";
  EXPECT_TRUE(refuses(shader("", copies(2000, "(")), kNested));
  EXPECT_TRUE(refuses(shader("", copies(2000, "{")), kNested));
  EXPECT_TRUE(refuses("namespace " + copies(2000, "a::") + "a {}", kNested));
  EXPECT_TRUE(refuses(shader("", "x" + copies(6000, ".x") + ";"), "an expression chains more than 5120 operators"));
  EXPECT_TRUE(refuses(shader("", "x = " + copies(20, "(") + "x" + copies(20, copies(1000, "+x") + ")") + ";"),
                      "an expression chains more than 5120 operators"));
}

TEST_F(Limits, OfCalls) {
  const auto chain = [](uint32_t count) {
    return "float f0(float x) { return x; }" + copies(count, "float f{1}(float x) {{ return f{0}(x); }}");
  };
  EXPECT_TRUE(refuses(shader(chain(6000), "x = f6000(x);"), "calls and expressions are nested more than 5120 deep"));
  EXPECT_TRUE(refuses(shader(chain(1100), "x = f1100(x);"), "the call of 'f77' is nested too deeply"));
  // Reached from the bottom up, each function is met only after its callee is known.
  const std::string arms = "void f0() {}" + copies(6, "void f{1}() {{" + copies(800, "if (o[0]++)") + "f{0}(); }}");
  EXPECT_TRUE(refuses(shader(arms, copies(6, "f{0}(); f{1}();")), "branches, loops and inlined calls are nested"));
}

TEST_F(Limits, TheDeepestSourceCompiles) {
  const std::string arms = "void f0() {}" + copies(4, "void f{1}() {{" + copies(1000, "if (o[0]++)") + "f{0}(); }}");
  const std::string sum = "x = " + copies(500, "-(") + "x" + copies(500, ")") + copies(4000, " + k") + ";";
  EXPECT_EQ(build(shader(arms, "f4();" + sum)).diagnostics, "");
  EXPECT_EQ(build(shader(arms, "f1();" + sum), {"-spirv"}).diagnostics, "");
  EXPECT_TRUE(refuses(shader(arms, "f4();"), "SPIR-V cannot nest branches and loops more than 1023 deep", {"-spirv"}));
}

TEST_F(Limits, OfTemplates) {
  EXPECT_TRUE(refuses("template <int N> struct T : T<N + 1> {}; T<0> t;", "templates are nested more than 256 deep"));
  EXPECT_TRUE(refuses("template <int N> struct T;" + copies(limits::kTemplateInstances + 1, "T<{0}>;"),
                      "templates have more than 65536 instances", {"-no-warnings"}));
  // The name of each is twice as long as the last.
  EXPECT_TRUE(
      refuses("template <class A, class B> struct P; typedef int T0;" + copies(40, "typedef P<T{0}, T{0}> T{1};"),
              "templates and default arguments expand to more than"));
}

TEST_F(Limits, OfDefaultArguments) {
  EXPECT_TRUE(refuses("int f0();" + copies(40, "int f{1}(int a = f{0}(), int b = f{0}());"),
                      "templates and default arguments expand to more than"));
}

TEST_F(Limits, OfDeclarations) {
  EXPECT_TRUE(refuses(copies(2100, "void f(int a[{0} + 1]);"), "'f' has more than 2048 overloads"));
  EXPECT_TRUE(refuses(shader("struct S { Buffer<float> b; }; S s[40000];", "x = s[1].b[0];"),
                      "the source declares more than 32768 resources"));
}

TEST_F(Limits, OfTypes) {
  constexpr std::string_view kNested = "arrays and structs are nested more than 1024 deep";
  EXPECT_TRUE(refuses("typedef int T0;" + copies(2000, "typedef T{0} T{1}[1];"), kNested));
  EXPECT_TRUE(refuses("struct S0 {};" + copies(2000, "struct S{1} : S{0} {{}};"), kNested));
  EXPECT_TRUE(
      refuses("struct S0 {};" + copies(40, "struct S{1} {{ S{0} a, b; }};"), "a struct cannot hold more than 65536"));
  EXPECT_TRUE(refuses("struct S { int a[1 << 26], b; };", "a struct cannot hold more than 67108864 values"));
  constexpr std::string_view kLong = "an array cannot hold more than 67108864 values";
  EXPECT_TRUE(refuses("Buffer<float> many[1 << 29];", kLong));
  EXPECT_TRUE(refuses("struct Empty {}; Empty a[1 << 20][1 << 20];", kLong));
  EXPECT_TRUE(refuses("struct S; typedef S Many[1 << 20]; struct S { int a[1 << 20]; }; static Many a;", kLong));
  EXPECT_TRUE(
      refuses(shader("struct E {}; struct S { E e[1 << 24]; int a; };", "x = ((S)x).a;"), "this has more than"));
}

TEST_F(Limits, TheLongestResourceArrayIsReflected) {
  const CompileResult result = build(shader("Buffer<float> many[1 << 26];", "x = many[i][0];"));
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  const ReflectResult reflected = reflect(result.object);
  ASSERT_TRUE(reflected.succeeded) << reflected.diagnostics;
  EXPECT_EQ(reflected.module.resources.at(0).count, limits::kValues);
}

TEST_F(Limits, OfInlining) {
  // The body is dead code, which is passed over quickly, but must count.
  const std::string doubling = "void f0(bool b) { if (b) {" + copies(1000, "o[{0}] = k;") + "} }" +
                               copies(40, "void f{1}(bool b) {{ f{0}(b); f{0}(b); }}");
  EXPECT_TRUE(refuses(shader(doubling, "f40(false);"), "the shader is too large: inlining, unrolling and"));
}

TEST_F(Limits, OfInstructions) {
  ir::Module module;
  module.labour.instructions = limits::kInstructions - 2;
  ir::Builder builder(module);
  builder.location = {7};
  try {
    for (int i = 0; i < 1000; ++i) builder.variable(ir::kU32);
    ADD_FAILURE() << "it was built";
  } catch (const ir::TooLarge& excess) {
    EXPECT_EQ(excess.loc, SourceLoc{7});
    EXPECT_EQ(excess.message, "the shader is too large: it grows to more than 2097152 instructions here");
  }
}

TEST_F(Limits, ALongChainOfFoldsEnds) {
  const std::string body = copies(201, "float v{0} = 0;") + "while (i-- > 0) {" + copies(200, "v{0} = v{1} * 2;") + "}";
  const CompileResult result = build(shader("", body + "x += v0;"), {"--stop-after=final", "-Fo", "a.ir"});
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  const std::string& text = result.files.at(0).bytes;
  EXPECT_NE(text.find(" loop "), std::string::npos);  // Folding it all would take a round for each variable.
}

TEST_F(Limits, OfMessages) {
  const std::string warned = build(shader("", "\n" + copies(limits::kWarnings + 9, "#warning w{0}\n"))).diagnostics;
  EXPECT_NE(warned.find("w9999\n"), std::string::npos);
  EXPECT_EQ(warned.find("w10000"), std::string::npos);
  EXPECT_TRUE(warned.ends_with("warning: too many warnings; the rest are not shown\n"));
  EXPECT_TRUE(build(copies(99, "#error\n")).diagnostics.ends_with("error: too many errors; stopping here\n"));
}

// Runtimes such as .NET's can be called back only on the stack that they know.
TEST(CallersStack, ServesIncludesAndCarriesTheirExceptions) {
  struct Watcher final : FileSource {
    std::error_code read(const std::string& path, File& file) override {
      frames.push_back(static_cast<const char*>(__builtin_frame_address(0)));
      if (path == "bad.h") throw std::runtime_error("no disk");
      const std::string_view flags[] = {"-P", "inner.hlsl"};
      MemoryFiles none;
      file.bytes = compile_source("nested", flags, none).files.at(0).bytes;
      return {};
    }
    std::vector<const char*> frames;
  } files;
  const std::string_view flags[] = {"-P", "a.hlsl"};
  on_small_stack([&] {
    EXPECT_TRUE(compile_source("#include \"good.h\"", flags, files).files.at(0).bytes.ends_with("nested\n"));
    EXPECT_THROW(compile_source("#include \"bad.h\"", flags, files), std::runtime_error);
    EXPECT_TRUE(compile_source("", flags, files).succeeded);
    const auto top = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    EXPECT_EQ(files.frames.size(), 2);
    for (const char* frame : files.frames) EXPECT_LT(top - reinterpret_cast<uintptr_t>(frame), kSmallStack);
  });
}

}  // namespace
}  // namespace sheen::test
