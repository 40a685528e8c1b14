"""No failure, link or lock makes `generate` lose a user's file."""

import errno
import os
import resource
import shutil
from pathlib import Path

import pytest
from drift_shop import contents

from toolchef import ToolchefError
from toolchef.drift.stored import read_lock
from toolchef.drift.survey import survey
from toolchef.drift.writer import apply_changes, refuse_conflicts
from toolchef.emit.lock import LOCK_NAME, Lock, digest
from toolchef.emit.rendering import with_notice


def version(text, *names):
    files = {name: with_notice(name, text) for name in names}
    return files | {LOCK_NAME: Lock(files={name: digest(each) for name, each in files.items()}).text()}


FIRST = version("1\n", "a.py", "src/b.py", "src/old/c.py")
SECOND = version("2\n", "a.py", "src/b.py", "src/new/d.py")
THIRD = version("3\n", "a.py", "e.py")


def write(folder, files, force=False):
    changes = survey(folder, files, read_lock(folder))
    if not force:
        refuse_conflicts(folder, changes)
    apply_changes(folder, changes, files[LOCK_NAME])


def holds(folder, files):
    found = {name: content.decode() for name, content in contents(folder).items() if content}
    return found == files | {"src/mine.py": "mine"}


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", FIRST)
    (tmp_path / "out/src/mine.py").write_text("mine")
    return tmp_path / "out"


def before_each_move(monkeypatch, action):
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda source, target: (action(), replace(source, target)))


def test_stale_files_go_with_the_folders_that_they_empty(out):
    write(out, SECOND)
    assert holds(out, SECOND)
    assert sorted(path.name for path in (out / "src").iterdir()) == ["b.py", "mine.py", "new"]


@pytest.mark.parametrize("rerun", [FIRST, SECOND, THIRD], ids=["reverted", "same", "changed again"])
def test_a_rerun_recovers_from_a_kill_at_any_move(out, monkeypatch, rerun):
    left_by_a_kill = []
    with monkeypatch.context() as patch:
        before_each_move(patch, lambda: left_by_a_kill.append(shutil.copytree(out, f"{out}{len(left_by_a_kill)}")))
        write(out, SECOND)
    assert len(left_by_a_kill) == 8
    for folder in map(Path, left_by_a_kill):
        write(folder, rerun)
        assert holds(folder, rerun)


@pytest.mark.parametrize("failing", range(8))
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()], ids=repr)
def test_a_failure_at_any_move_changes_nothing(out, monkeypatch, failing, error):
    (out / "a.py").write_text("edited")
    before, moves = contents(out), iter(range(99))

    def fail():
        if next(moves) == failing:
            raise error

    before_each_move(monkeypatch, fail)
    with pytest.raises(ToolchefError if isinstance(error, OSError) else KeyboardInterrupt):
        write(out, SECOND, force=True)
    assert contents(out) == before


def test_a_write_that_the_system_cuts_short_leaves_no_folder(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(ToolchefError, match="nothing was changed"):
            write(tmp_path / "deep/out", version("x" * 2000, "a.py"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == {}


def test_all_conflicts_are_reported_at_once_and_force_overrides_them(out):
    (out / "a.py").write_text("edited")
    (out / "src/old/c.py").write_text(FIRST["src/old/c.py"] + "edited")
    (out / "e.py").write_text("foreign")
    before = contents(out)
    with pytest.raises(ToolchefError) as refusal:
        write(out, THIRD)
    found = {Path(each.span.file).name: each.code for each in refusal.value.diagnostics}
    assert found == {"a.py": "edited-file", "c.py": "edited-file", "e.py": "foreign-file"}
    assert contents(out) == before
    write(out, THIRD, force=True)
    assert holds(out, THIRD)


def test_a_lock_cannot_claim_a_users_file(out):
    (out / LOCK_NAME).write_text(Lock(files={**read_lock(out).files, "src/mine.py": digest("mine")}).text())
    write(out, SECOND, force=True)
    assert holds(out, SECOND)


def test_files_that_are_already_right_need_no_lock(out):
    (out / LOCK_NAME).unlink()
    write(out, FIRST)
    assert holds(out, FIRST)


def test_crlf_files_are_updated_and_removed_like_any_other(out):
    for name, text in FIRST.items():
        (out / name).write_text(text, newline="\r\n")
    assert survey(out, FIRST, read_lock(out)) == []
    write(out, SECOND)
    assert holds(out, SECOND)


def test_a_linked_folder_is_neither_written_nor_cleaned(out, tmp_path):
    outside = shutil.move(out / "src", tmp_path / "outside")
    (out / "src").symlink_to(outside)
    before = contents(outside)
    with pytest.raises(ToolchefError, match="link-in-the-way"):
        write(out, SECOND, force=True)
    write(out, THIRD, force=True)
    assert contents(outside) == before


def test_a_linked_file_is_replaced_and_not_written_through(out, tmp_path):
    outside = shutil.move(out / "a.py", tmp_path / "outside.py")
    (out / "a.py").symlink_to(outside)
    with pytest.raises(ToolchefError, match="foreign-file"):
        write(out, SECOND)
    write(out, SECOND, force=True)
    assert holds(out, SECOND)
    assert outside.read_text() == FIRST["a.py"]


def test_force_does_not_trade_a_folder_for_a_file(out):
    (out / "e.py").mkdir()
    with pytest.raises(ToolchefError, match="needs a file here"):
        write(out, THIRD, force=True)
    with pytest.raises(ToolchefError, match="needs a folder here"):
        write(out / "a.py", THIRD, force=True)
