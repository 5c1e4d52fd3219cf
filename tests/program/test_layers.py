"""The build's check of the layers, on small trees that break one rule each."""

import subprocess

import pytest
from program import ROOT

SOUND_TREE = {
    "include/runnel.h": "RN_API int rn_frame_flag(void);",
    "base/names.c": "int rn_names_add(void) { return 0; }",
    "numerics/linear.c": "int cblas_dgemm(void); int rn_multiply(void) { return cblas_dgemm(); }",
    "runtime/frame.c": "int uv_run(void); int rn_frame_flag(void) { return uv_run(); }",
    "nodes/lag/odds.c": "int rn_multiply(void); int rn_lag_odds(void) { return rn_multiply(); }",
    "study/series.h": "",
    "formats/reader.h": '#include "study/series.h"',
    "tools/runnel/main.c": "int rn_frame_flag(void); int main(void) { return rn_frame_flag(); }",
}


def check(folder, more):
    tree = SOUND_TREE | more
    for name, text in tree.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    objects = []
    for source in (name for name in tree if name.endswith(".c")):
        objects.append(f"build/{source.removesuffix('.c')}.o")
        (folder / objects[-1]).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cc", "-w", "-c", source, "-o", objects[-1]], cwd=folder, check=True)
    command = ["sh", ROOT / "tools/make/layers.sh", "build", *objects]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    done = check(tmp_path, {})
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "used"),
    [
        ("runtime/bad.h", "study/series.h"),
        ("nodes/mcmc/bad.h", "nodes/lag/odds.h"),
        ("nodes/mcmc/bad.h", "../lag/odds.h"),
        ("numerics/bad.h", "msgpack.h"),
        ("include/bad.h", "base/names.h"),
        ("runtime/bad.c", "rn_multiply"),
        ("nodes/mcmc/bad.c", "rn_lag_odds"),
        ("nodes/mcmc/bad.c", "uv_run"),
        ("nodes/mcmc/bad.c", "cblas_dgemm"),
        ("numerics/bad.c", "rn_frame_flag"),
        ("tools/runnel/bad.c", "rn_names_add"),
        ("formats/bad.c", "setlocale"),
    ],
)
def test_a_use_across_layers_fails(tmp_path, file, used):
    text = f'#include "{used}"' if file.endswith(".h") else f"int bad(void) {{ return {used}(); }}"
    done = check(tmp_path, {file: text.replace("int bad", f"int {used}(void); int bad")})
    assert done.returncode == 1
    assert done.stderr.startswith(f"{file}: error: its layer must not use {used} ")
