"""What is there only for speed gives the same answers as the plain way would."""

import os
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import CASES, write

from macromigrate import Settings, migrate_paths, migrate_text
from macromigrate.run.pool import run_in_pool
from macromigrate.run.workers import run_each
from macromigrate.text import search


@pytest.mark.parametrize("alphabet", ["ab{", "ab{\0", "ab{?é世\udc80\U0001f600"])
def test_searches_agree_with_str_and_re(alphabet):
    chance = random.Random(alphabet.encode(errors="replace"))
    for _ in range(1500):
        # Long stretches without a find, of every length, since the search takes many bytes at a time.
        text = "".join(
            chance.choice(alphabet) + " " * chance.choice([0, 0, 0, chance.randrange(140)])
            for _ in range(chance.randrange(30))
        )
        at = chance.randrange(len(text) + 1)
        word = text[at : at + chance.choice([1, 2, 3, 4, 5, 9, 70])] or "a"
        start, end = sorted(chance.randrange(len(text) + 1) for _ in range(2))
        assert search.holds(text[start:], word) == (word in text[start:])
        data, needle = (each.encode(errors="surrogateescape") for each in (text[:end], word))
        assert search.bytes_hold(data, needle) == (needle in data)
        spans = [match.span() for match in search.find_pattern(text, word, "a*")]
        assert spans == [match.span() for match in re.finditer(re.escape(word) + "a*", text)]
        everywhere = {at for at in range(start, end) if text.startswith(word, at, end)}
        assert everywhere == set(search.offsets(text, word, start, end))
        marks = [at for at in range(start, end) if text[at] in "b{"] or [-1]
        assert search.find_any(search.as_ascii(text), "b{", start, end) == marks[0]
        assert search.rfind_any(search.as_ascii(text), "b{", start, end) == marks[-1]


@pytest.mark.parametrize("copies", [1, 25], ids=["here", "in workers"])
def test_a_file_among_many_gets_what_it_gets_alone(copies):
    cases = {
        path.name: path.read_bytes() for folder in ("glog", "python") for path in (CASES / folder).glob("*.*")
    }
    cases |= {
        "pair.h": b"class Pair {\n  void f() { CHECK(n_ > 1); }\n  void g();\n  int n_;\n};\n",
        "pair.cc": b'#include "pair.h"\nvoid Pair::g() { CHECK(n_ > 2); }\n',
    }
    write({f"{copy}/{name}": data for copy in range(copies) for name, data in cases.items()})
    alone = {name: migrate_text(data, f"0/{name}").text for name, data in cases.items()}
    results = migrate_paths(["."], Settings())
    assert len(results) == copies * len(cases)
    assert [result.path for result in results if result.text != alone[os.path.basename(result.path)]] == []


@pytest.mark.parametrize("count", [1, 3, 5000])
def test_workers_answer_each_job_once_and_in_order(count):
    assert sorted(run_in_pool(doubled, None, range(count), 3)) == [(job, 2 * job) for job in range(count)]
    assert list(run_each(doubled, None, range(count))) == [2 * job for job in range(count)]


def doubled(runner, job):
    return 2 * job


def slow_at_first(runner, job):
    time.sleep(0.3 if job == 0 else 0)
    return job


def test_an_idle_worker_is_not_asked_again_and_again(monkeypatch):
    requests, submit = [], ProcessPoolExecutor.submit
    monkeypatch.setattr(ProcessPoolExecutor, "submit", lambda *given: requests.append(1) or submit(*given))
    assert sorted(run_in_pool(slow_at_first, None, range(40), 2)) == [(job, job) for job in range(40)]
    assert len(requests) <= 40 + 4
