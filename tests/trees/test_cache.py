import numba
import pytest

from audit.trees import compiling


def doubled(number):
    return 2 * number


def zeroed_in_the_middle(content):
    start = content.find(b"\x7fELF") + 64 if b"\x7fELF" in content else len(content) // 2
    return content[:start] + bytes(64) + content[start + 64 :]


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-50], zeroed_in_the_middle])
def test_a_damaged_cache_file_is_compiled_again_and_replaced(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr(compiling, "_cache_folder", lambda: str(tmp_path))
    compiling.kernel(doubled)(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for hits in (0, 1):
        kernel = compiling.kernel(doubled)
        assert kernel(21) == 42
        assert sum(kernel.stats.cache_hits.values()) == hits


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
@pytest.mark.parametrize("other", ["processor", "types"])
def test_code_that_another_process_wrote_over_ours_is_not_loaded(tmp_path, monkeypatch, other):
    def compiled_in(folder, argument):
        monkeypatch.setattr(compiling, "_cache_folder", lambda: str(tmp_path / folder))
        kernel = compiling.kernel(doubled)
        assert kernel(argument) == 2 * argument
        return next((tmp_path / folder).rglob("*.nbc")), sum(kernel.stats.cache_hits.values())

    with monkeypatch.context() as patch:
        if other == "processor":
            codegen = type(compiling.kernel(doubled).targetctx.codegen())
            patch.setattr(codegen, "magic_tuple", lambda _: ("x86_64", "another", ""))
        theirs, _ = compiled_in("theirs", 1 if other == "types" else 1.25)
    ours, _ = compiled_in("ours", 1.25)
    ours.write_bytes(theirs.read_bytes())
    assert [compiled_in("ours", 1.25)[1] for _ in range(2)] == [0, 1]
