"""What deploy/hardening.cmake asks for, as the programs show it."""

import platform
import re
import subprocess

import pytest

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")


def output(*command):
    return subprocess.check_output(command, text=True)


@pytest.fixture(params=["keelson", "keelson-cluster", "keelson-render"])
def program(request, optimised_keelson):
    return optimised_keelson.with_name(request.param)


def test_it_is_position_independent_with_read_only_relocations(program):
    assert re.search(r"FLAGS_1.*NOW PIE", output("readelf", "--dynamic", program))
    assert "GNU_RELRO" in output("readelf", "--segments", program)


def test_it_looks_for_libraries_only_in_the_system_folders(program):
    assert not re.search("RPATH|RUNPATH", output("readelf", "--dynamic", program))


def test_no_memory_is_both_writable_and_executable(program):
    segments = output("readelf", "--wide", "--segments", program)
    assert re.search(r"GNU_STACK.* RW ", segments)
    assert " RWE " not in segments


def test_its_own_code_has_stack_canaries_and_checked_calls(optimised_keelson):
    """Libraries that are linked into a program would bring these symbols too."""
    symbols = output("nm", "--undefined-only", optimised_keelson.parent / "src/base/libbase.a")
    assert "__stack_chk_fail" in symbols
    assert re.search(r"__v?snprintf_chk", symbols)


@x86_only
def test_a_large_frame_touches_each_page_of_the_stack(optimised_keelson):
    program = optimised_keelson.with_name("keelson-cluster")
    code = output("objdump", "--disassemble=file_beside_program", program)
    assert re.search(r"sub +\$0x1000,%rsp\n.*orq +\$0x0,", code)


@x86_only
def test_indirect_branches_have_landing_pads(program):
    assert re.search(r"<main>:\n.*endbr64", output("objdump", "--disassemble=main", program))


@x86_only
def test_only_the_code_that_switches_stacks_declines_a_shadow_stack(optimised_keelson):
    def features(library):
        notes = output("readelf", "--notes", optimised_keelson.parent / "src" / library)
        return set(re.findall(r"x86 feature: (.*)", notes))

    assert features("chart/libchart.a") == {"IBT, SHSTK"}
    assert features("loop/libloop.a") == {"IBT"}
