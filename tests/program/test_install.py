"""What a user gets from `make install` and `make deb`."""

import os
import platform
import re
import shutil
import subprocess

import pytest
from program import PROGRAM, ROOT, TIMEOUT

pytestmark = pytest.mark.slow


def shell(script, folder, **environment):
    outer = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env={**outer, **{key: str(value) for key, value in environment.items()}},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_installation(prefix, folder, **environment):
    shell(
        """
        "$PREFIX/bin/runnel" demo --out demo
        grep -q '<svg' demo/report.html
        export PKG_CONFIG_PATH=$(dirname $(find "$PREFIX" -name runnel.pc))
        cc "$PREFIX/share/doc/runnel/examples/push.c" $(pkg-config --cflags --libs runnel) -o push
        LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH") ./push
        echo '#include <runnel_node.h>' | g++ -fsyntax-only $(pkg-config --cflags runnel) -xc++ -
        """,
        folder,
        PREFIX=prefix,
        **environment,
    )


def test_a_deleted_clone_leaves_a_working_installation_and_package(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    shell(
        """
        git clone -q "file://$ROOT" clone
        make -s -C clone CFLAGS=-O0 install PREFIX="$PWD/prefix"
        make -s -C clone CFLAGS=-O0 deb
        dpkg-deb --extract clone/build/runnel_*.deb unpacked
        dpkg-deb --field clone/build/runnel_*.deb Depends | grep -q libuv1
        """,
        tmp_path,
        ROOT=ROOT,
    )
    shutil.rmtree(tmp_path / "clone")
    check_installation(tmp_path / "prefix", tmp_path)
    unpacked = tmp_path / "unpacked"
    check_installation(unpacked / "usr", tmp_path, PKG_CONFIG_SYSROOT_DIR=unpacked)

    manual = shell("man --warnings -l prefix/share/man/man1/runnel.1 2>&1", tmp_path)
    assert "--max-parents" in manual
    assert "warning" not in manual
    completed = shell(
        """
        . prefix/share/bash-completion/completions/runnel
        COMP_WORDS=(runnel network --max-p) COMP_CWORD=2; _runnel prefix/bin/runnel
        echo "${COMPREPLY[@]}"
        """,
        tmp_path,
    )
    assert completed == "--max-parents\n"


@pytest.mark.parametrize("library", ["librunnel.so", "librunnel.a"])
def test_the_libraries_export_the_headers_and_nothing_else(library):
    headers = "".join(path.read_text() for path in (ROOT / "include").glob("*.h"))
    declared = set(re.findall(r"(?m)^RN_API [^(]*?(rn_\w+)\(", headers))
    listed = shell(f"nm -g --defined-only -j {library}", PROGRAM.parent).split()
    assert {name for name in listed if not name.endswith(":")} == declared


@pytest.mark.skipif(platform.machine() != "x86_64", reason="about x86-64")
def test_the_demo_runs_on_a_cpu_without_avx(tmp_path):
    # A pinned OpenBLAS kernel would be one for the real CPU.
    shell(
        'env -u OPENBLAS_CORETYPE qemu-x86_64 -cpu Nehalem "$PROGRAM" demo --out .',
        tmp_path,
        PROGRAM=PROGRAM,
    )
    assert "<svg" in (tmp_path / "report.html").read_text()
