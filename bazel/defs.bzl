"""Builds a config's permutations with Sheen, an action for each batch of them."""

def _run_sheen(ctx, arguments, inputs, output, message):
    # Sheen is one static program. It needs no shell and no environment, and keeps no state here.
    ctx.actions.run(
        executable = ctx.file.sheen,
        arguments = ["build", "-o", output.path, "--no-cache", "--quiet"] + arguments,
        inputs = inputs,
        outputs = [output],
        mnemonic = "SheenBuild",
        progress_message = message,
    )

def _sheen_shaders_impl(ctx):
    count = ctx.attr.batches
    if count < 1:
        fail("batches must be at least 1")

    # Bazel gives an action one core.
    common = [ctx.file.config.path, "--threads", "1", "--platform", ",".join(ctx.attr.targets)]
    common += ["--" + form for form in ctx.attr.forms] + ctx.attr.flags
    inputs = depset([ctx.file.config] + ctx.files.srcs)

    batches = []
    gathering = []
    for number in range(1, count + 1):
        share = "{}/{}".format(number, count)
        batch = ctx.actions.declare_directory("{}.batch{}".format(ctx.label.name, number))
        _run_sheen(ctx, common + ["--batch", share], inputs, batch, "Compiling batch " + share + " of %{label}")
        batches.append(batch)
        gathering += ["--gather", batch.path]

    output = ctx.actions.declare_directory(ctx.label.name)
    _run_sheen(ctx, gathering, batches, output, "Gathering %{label}")
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

sheen_shaders = rule(
    implementation = _sheen_shaders_impl,
    doc = "Makes a directory, named as the target is, of what `sheen build` writes.",
    attrs = {
        "batches": attr.int(default = 1, doc = "How many actions share the permutations."),
        "config": attr.label(mandatory = True, allow_single_file = True, doc = "In ShaderMake's format."),
        "flags": attr.string_list(doc = "For every line. `-I` starts from the workspace's root."),
        "forms": attr.string_list(default = ["binary"], doc = "`binary`, `header` or both."),
        "sheen": attr.label(mandatory = True, allow_single_file = True, cfg = "exec", doc = "The program."),
        "srcs": attr.label_list(allow_files = True, doc = "Every source and header."),
        "targets": attr.string_list(default = ["dxil"], doc = "`dxil`, `spirv` or both."),
    },
)
