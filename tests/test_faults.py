"""Whatever goes wrong, every file stays whole, and the run says what happened."""

import itertools
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import COMMAND, ONE_CHECK, becomes, require, run, tree, write

from macromigrate import migrate_paths
from macromigrate.cli.main import main
from macromigrate.run.workers import processors

TEXT = ONE_CHECK * 30
NAMES = [f"f{number:03}.cc" for number in range(500)]


def workers_of(process):
    return subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout.split()


def is_writing(_):
    return Path(NAMES[5]).read_text() != TEXT


def start_big_run(until=is_writing):
    """All files are read before any is written, so the workers are gone by then."""
    write(dict.fromkeys(NAMES, TEXT))
    process = subprocess.Popen(
        [*COMMAND, "apply"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts a background job with SIGINT ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not until(process) and process.poll() is None:
        time.sleep(0.002)
    return process


def assert_whole_and_resumable():
    new = becomes(TEXT)
    assert {Path(name).read_text() for name in NAMES} <= {TEXT, new}
    assert run("apply").returncode == 0
    assert tree() == dict.fromkeys(NAMES, new.encode())


@pytest.mark.parametrize(
    ("kill", "how"), [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM), (os.kill, signal.SIGTERM)]
)
def test_ctrl_c_or_a_request_to_stop(kill, how):
    process = start_big_run()
    kill(process.pid, how)
    error = process.communicate()[1]
    assert (process.returncode, "interrupted" in error, "Traceback" in error) == (130, True, False)
    assert sorted(tree()) == NAMES
    assert_whole_and_resumable()


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["parent", "all"])
@pytest.mark.parametrize("until", [workers_of, is_writing])
def test_kill(kill, until):
    process = start_big_run(until)
    kill(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)  # Would hang if a worker outlived its parent.
    assert_whole_and_resumable()


def test_a_worker_dies():
    require(processors() > 1, "two processors")
    process = start_big_run(until=workers_of)
    os.kill(int(workers_of(process)[0]), signal.SIGKILL)
    error = process.communicate(timeout=60)[1]
    assert (process.returncode, "a worker process died" in error, "Traceback" in error) == (2, True, False)
    assert_whole_and_resumable()


def test_two_runs_at_once():
    first = start_big_run()
    second = run("apply")
    first.communicate()
    assert (first.returncode, second.returncode) == (0, 0)
    assert tree() == dict.fromkeys(NAMES, becomes(TEXT).encode())


def test_no_room_for_a_file():
    write({"large.cc": TEXT, "small.cc": ONE_CHECK})
    done = run("apply", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
    assert (done.returncode, "large.cc: cannot write it" in done.stderr) == (2, True)
    assert tree() == {"large.cc": TEXT.encode(), "small.cc": becomes(ONE_CHECK).encode()}


def test_few_files_are_open_at_once():
    write(dict.fromkeys(NAMES, ONE_CHECK))

    def limit():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    assert run("apply", preexec_fn=limit).returncode == 0


def test_no_room_for_the_output():
    write({"a.cc": ONE_CHECK})
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*COMMAND, "apply", "--dry-run"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (2, "macromigrate: error: output: No space left on device\n")


def test_a_read_only_file():
    write({"a.cc": ONE_CHECK})
    os.chmod("a.cc", 0o444)
    done = run("apply")
    assert (done.returncode, "a.cc: it is read-only" in done.stderr) == (2, True)
    assert tree() == {"a.cc": ONE_CHECK.encode()}


def test_a_file_edited_during_the_run_is_not_overwritten():
    write({"a.cc": ONE_CHECK})
    process = subprocess.Popen(
        [*COMMAND, "apply", "--interactive"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stderr.read(1)  # The file has been read once the question is on its way.
    Path("a.cc").write_text("// edited\n")
    assert b"it changed during the run" in process.communicate(b"y\n")[1]
    assert (process.returncode, tree()) == (2, {"a.cc": b"// edited\n"})


def test_what_was_accepted_is_written_before_the_next_question():
    write({"a.cc": ONE_CHECK, "b.cc": ONE_CHECK})
    process = subprocess.Popen(
        [*COMMAND, "apply", "--interactive"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    process.stdin.write("y\n")
    process.stdin.flush()
    next(line for line in process.stderr if "b.cc:" in line)
    process.kill()
    process.communicate()
    assert tree() == {"a.cc": becomes(ONE_CHECK).encode(), "b.cc": ONE_CHECK.encode()}


@pytest.mark.parametrize("step", ["fchmod", "replace"])
def test_ctrl_c_in_the_middle_of_a_write_leaves_nothing_behind(step, monkeypatch):
    write(dict.fromkeys(NAMES, ONE_CHECK))
    real, calls = getattr(os, step), itertools.count()

    def interrupted(*arguments):
        if next(calls) == 20:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(os, step, interrupted)
    with pytest.raises(KeyboardInterrupt) as still_held:
        migrate_paths(["."], write=True)
    assert still_held.traceback and sorted(tree()) == NAMES
    assert set(tree().values()) <= {ONE_CHECK.encode(), becomes(ONE_CHECK).encode()}


def test_hard_links_do_not_wait_for_each_other():
    write({NAMES[0]: ONE_CHECK})
    for name in NAMES[1:40]:
        os.link(NAMES[0], name)
    assert run("apply", timeout=60).returncode == 0
    assert tree() == dict.fromkeys(NAMES[:40], becomes(ONE_CHECK).encode())


def test_two_runs_that_take_the_files_in_opposite_orders():
    write(dict.fromkeys(NAMES, ONE_CHECK))
    with ThreadPoolExecutor() as both:
        done = both.map(lambda names: run("apply", *names, timeout=60).returncode, [NAMES, NAMES[::-1]])
    assert list(done) == [0, 0]
    assert tree() == dict.fromkeys(NAMES, becomes(ONE_CHECK).encode())


def test_a_closed_pipe_ends_the_run_quietly():
    write(dict.fromkeys(NAMES, TEXT))
    process = subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.read(1)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.cc", "CHECK(a;\n" * 5000, "5,000 left as unfinished"),
        ("a.cc", "CHECK(a\n" * 5000, "left as too-deep"),
        ("a.cc", "CHECK(a) << b\n" * 5000, "5,000 left"),
        ("a.cc", "CHECK(a);\n" + "/* CHECK(\n" * 5000, "Would rewrite 1 check"),
        ("a.cc", "void f() { CHECK(" + " + ".join(["a"] * 20_000) + "); }", "Would rewrite 1 check"),
        ("a.cc", "void f() { CHECK(a)" + " << f(b)" * 20_000 + "; }", "Would rewrite 1 check"),
        ("a.cc", "void f() " + "{" * 5000 + "CHECK(a);" + "}" * 5000, "Would rewrite 1 check"),
        ("a.py", "assert (a\n" * 5000, "5,000 left as invalid-python"),
        ("a.py", "assert " + " + ".join(["a"] * 20_000), "1 left as too-deep"),
        ("a.py", "assert a" + ".b" * 5000, "1 left as too-deep"),
        ("a.py", "assert a" + "()" * 9000, "1 left as too-deep"),
        ("a.py", "assert a, " + " + ".join(["a"] * 20_000), "1 left as too-deep"),
    ],
    ids=itertools.count(),
)
def test_absurd_input_gets_an_answer_in_bounded_memory(name, text, said):
    write({name: text})
    done = run(
        "apply", "--dry-run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    )
    assert (done.returncode, said in done.stderr) == (0, True), done.stderr[-500:]


def test_a_fault_of_our_own_costs_only_that_file(monkeypatch, capsys):
    write({"a.cc": ONE_CHECK, "b.py": "assert x\n"})
    monkeypatch.setattr("macromigrate.cpp.emit.rewriter.read_check", None)
    assert main(["apply"]) == 2
    assert "a.cc: left as it is, after a fault" in capsys.readouterr().err
    assert (Path("a.cc").read_text(), "raise" in Path("b.py").read_text()) == (ONE_CHECK, True)


def test_a_program_with_threads_gets_the_same_results_from_spawned_workers():
    require(processors() > 1, "two processors")
    write(dict.fromkeys(NAMES, ONE_CHECK))
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(migrate_paths, ".", write=True).result()
    assert [result.path for result in results] == NAMES
    assert tree() == dict.fromkeys(NAMES, becomes(ONE_CHECK).encode())


def test_workers_leave_no_process_or_descriptor_behind():
    write(dict.fromkeys(NAMES, ONE_CHECK))
    program = (
        "import os, macromigrate\n"
        "before = os.listdir('/proc/self/fd')\n"
        "paths = [result.path for result in macromigrate.migrate_paths('.')]\n"
        "print(len(paths), paths == sorted(paths), before == os.listdir('/proc/self/fd'))\n"
        "os.wait()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, "ChildProcessError" in done.stderr) == ("500 True True\n", True)
