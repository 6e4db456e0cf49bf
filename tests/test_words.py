"""These test the message file, the command that fills it in, and the manual's recipes for both."""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pexpect
import pytest
import toolchain
from support import COMMAND, REPOSITORY, commit_all, dedent, git, run, tree, write

FILES = {
    "src/a.cc": """
        #include <glog/logging.h>

        #include <string>
        #include <vector>

        void Sort(const std::vector<int>& inputs, int axis) {
          CHECK_EQ(inputs.size(), 1U);
          CHECK(axis >= 0) << "The axis must not be negative";
        }
    """,
    "src/b.py": """
        def pad(width: int, items: list):
            assert width > 0
            assert len(items) < 9, "Too many items"
    """,
}
WORDS = "The argsort op takes one input, but got {inputs.size()}."
PAGE = (REPOSITORY / "docs/your-own-words.md").read_text()


def stored(name="messages.jsonl"):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def exported(*words):
    assert run("messages", "export", *words).returncode == 0
    return stored()


def store(entries):
    Path("messages.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def answer(*words, **by_index):
    """Exports, and sets the message of the entry `_0`, `_1` and so on."""
    entries = exported(*words)
    for index, message in by_index.items():
        entries[int(index[1:])] |= message if isinstance(message, dict) else {"message": message}
    store(entries)
    return entries


def apply(*words, **options):
    return run("apply", "--messages", "messages.jsonl", "--line-length", "200", *words, **options)


def text(name="src/a.cc"):
    return Path(name).read_text()


@pytest.fixture(autouse=True)
def sources(project):
    write(FILES)


def test_an_export_has_one_entry_for_each_rewrite_and_changes_no_source():
    before = tree("src")
    first, second, third, fourth = exported("src")
    assert tree("src") == before
    assert {
        key: first[key] for key in ("version", "path", "line", "function", "check", "author", "kind")
    } == {
        "version": 1,
        "path": "src/a.cc",
        "line": 7,
        "function": "Sort",
        "check": "CHECK_EQ(inputs.size(), 1U);",
        "author": None,
        "kind": "InvalidArgument",
    }
    assert first["context"].startswith("void Sort(const std::vector<int>& inputs, int axis) {\n  CHECK_EQ(")
    assert first["message"].endswith("but it is {inputs.size()}.") and "NotFound" in first["kinds"]
    assert set(first["values"]) == {"inputs.size()", "axis"}
    assert (second["author"], fourth["author"]) == ("The axis must not be negative", "Too many items")
    assert {"width", "items"} <= set(third["values"]) and third["function"] == "pad"
    assert run("messages", "export", "-o", "-", "src").stdout == Path("messages.jsonl").read_text()


def test_the_context_keeps_the_head_of_a_long_function():
    write({"src/a.cc": "void Long(int n,\n          int m) {\n" + "  Step();\n" * 50 + "  CHECK(n);\n}\n"})
    assert exported("src/a.cc")[0]["context"].startswith(
        "void Long(int n,\n          int m) {\n...\n  Step();\n"
    )


def test_a_file_that_nobody_edited_gives_the_plain_result():
    exported()
    assert apply("--dry-run").stdout == run("apply", "--line-length", "200", "--dry-run").stdout != ""


def test_answers_reach_both_languages_and_follow_the_author():
    answer(
        _0={"message": WORDS, "kind": "OutOfRange"},
        _1="for {inputs.size()} inputs",
        _2={"message": "The padding must be positive, not {width}.", "kind": "OutOfRange"},
        _3="(got {len(items)})",
    )
    assert "4 reworded, 0 refused, 0 passed over" in apply().stderr
    assert 'OutOfRange("The argsort op takes one input, but got %s.", inputs.size())' in text()
    assert '"The axis must not be negative for %s inputs", inputs.size()' in text()
    scope = {}
    exec(text("src/b.py"), scope)
    with pytest.raises(AssertionError, match=r"^\(OutOfRange\) The padding must be positive, not -1\.$"):
        scope["pad"](-1, [])
    with pytest.raises(AssertionError, match=r"^Too many items \(got 9\)$"):
        scope["pad"](1, [0] * 9)


def test_only_the_kind_may_change_and_the_author_s_text_may_not():
    answer(_0={"kind": "NotFound"}, _1={"author": "Mine", "message": "", "values": ["Evil()"]})
    apply()
    assert (
        'NotFound("The number of inputs in Sort' in text() and '("The axis must not be negative")' in text()
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"message": "The count {Evil()} is wrong here.", "values": ["Evil()"]}, "unknown value {Evil()}"),
        ({"message": "There is a { without its partner."}, "never closed"),
        ({"message": WORDS, "kind": "NotFund"}, "did you mean 'NotFound'"),
        ({"message": "Bad input.", "shortest": 0}, "too short: 10 characters, of at least 21"),
        ({"message": "{axis} " * 10}, "no words"),
        ({"message": "word " * 100}, "too long"),
        ({"message": "The text ends here\0 for a C string."}, "zero byte"),
        ({"message": "Half of a pair is no text: \ud83d"}, "surrogate"),
    ],
)
def test_a_refused_answer_is_listed_with_its_cause_and_the_generated_one_is_used(edit, cause):
    answer(_0=edit)
    done = apply("--dry-run")
    assert re.search(rf"^src/a.cc:7: answer refused: .*{re.escape(cause)}", done.stderr, re.M), done.stderr
    assert (done.returncode, done.stdout) == (0, run("apply", "--line-length", "200", "--dry-run").stdout)


def test_an_answer_survives_edits_elsewhere_and_a_formatter():
    answer(_0=WORDS, _2="The padding must be positive.")
    other = "void Other(const std::vector<int>& inputs) { CHECK_EQ(inputs.size(), 1U); }\nvoid Sort"
    write(
        {
            "src/a.cc": text()
            .replace("(inputs.size(), 1U)", "(\n inputs.size(),\n 1U)")
            .replace("void Sort", other)
        }
    )
    write(
        {
            "src/b.py": ("def other(width):\n    assert width > 0\n" + text("src/b.py"))
            .replace("\n", "\r\n")
            .encode()
        }
    )
    assert "2 reworded, 0 refused, 0 passed over" in apply().stderr
    assert text().index("argsort") > text().index("void Sort")
    assert text("src/b.py").index("padding") > text("src/b.py").index("def pad")


def test_an_entry_whose_check_changed_or_went_is_listed_and_passed_over():
    answer(_0=WORDS, _1="for the sort", _2="The padding must be positive.")
    write({"src/a.cc": text().replace("1U", "2U")})
    Path("src/b.py").unlink()
    done = apply()
    assert re.findall(r"^(\S+): entry passed over", done.stderr, re.M) == [
        "src/a.cc:7",
        "src/b.py:2",
        "src/b.py:3",
    ]
    assert done.returncode == 0 and "argsort" not in text() and "for the sort" in text()


def test_identical_checks_get_their_own_answers_and_never_each_other_s():
    twins = "void f(int n) {\n  CHECK(n);\n  n = g();\n  CHECK(n);\n}\n"
    write({"src/a.cc": twins})
    answer("src/a.cc", _0="The first of the two went wrong.", _1="The second of the two went wrong.")
    assert re.findall("first|second", apply("--dry-run").stdout) == ["first", "second"]
    write({"src/a.cc": twins.replace("  CHECK(n);\n", "", 1)})
    assert "0 reworded, 0 refused, 2 passed over" in apply().stderr


def test_a_part_of_the_tree_can_be_applied_from_another_folder():
    answer(_0=WORDS)
    done = run("apply", "--messages", "../messages.jsonl", "a.cc", cwd="src")
    assert "1 reworded, 0 refused, 0 passed over" in done.stderr and "argsort" in text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "a", "message": "cut', "not JSON"),
        (b"[1]", "must be an object"),
        (b'{"id": "a", "message": 5}', '"message" must be a string'),
        (b'{"id": "a", "version": 2}', "newer macromigrate"),
        (b'{"id": "a", "message": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_malformed_line_is_named_and_nothing_is_written(line, cause):
    answer(_0=WORDS)
    write({"messages.jsonl": Path("messages.jsonl").read_bytes() + b"\n" + line + b"\n"})
    before = tree()
    for done in (apply(), run("messages", "export")):
        assert done.returncode == 2 and re.search(f"messages.jsonl:6: .*{cause}", done.stderr), done.stderr
    assert tree() == before


def test_a_file_as_an_editor_saves_it_is_read_or_its_fault_is_named():
    entry = exported()[0]
    line = json.dumps({"id": entry["id"], "message": WORDS}) + "\r\n\r\n"
    write({"messages.jsonl": line.encode("utf-8-sig")})
    assert "1 reworded" in apply("--dry-run").stderr
    write({"messages.jsonl": line.encode("utf-16")})
    assert "save it as UTF-8" in apply().stderr


def test_a_second_export_loses_no_answer():
    answer(_0={"message": WORDS, "note": "mine"}, _2="The padding must be positive.")
    write({"src/a.cc": "int a;\nint b;\n" + text()})
    first, _, third = exported("src/a.cc")
    assert (first["line"], first["message"], third["message"]) == (9, WORDS, "The padding must be positive.")
    assert first["note"] == "mine"
    assert run("messages", "export", "-o", "src/b.py").returncode == 2


def write_database():
    command = ["g++", "-std=c++17", toolchain.paddle().flags[0], *toolchain.glog().flags, "-c", "src/a.cc"]
    write({"db.json": json.dumps([{"directory": os.getcwd(), "file": "src/a.cc", "arguments": command}])})


def test_the_types_that_the_compiler_tells_cost_no_answer():
    write(
        {
            "src/a.cc": "#include <glog/logging.h>\n#include <unistd.h>\nvoid f() { CHECK_EQ(getpid(), getppid()); }\n"
        }
    )
    answer("src/a.cc", _0="The process {getpid()} is not its parent {getppid()}.")
    write_database()
    done = apply("--verify", "db.json", "src/a.cc")
    assert "1 verified" in done.stderr and "1 reworded" in done.stderr and text().count("getpid()") == 1


def test_answers_go_into_patches_and_through_the_compiler():
    answer(_0=WORDS)
    commit_all()
    assert apply("--patches", "patches").returncode == 0
    git("apply", *sorted(Path("patches").glob("*.patch")))
    patched = tree("src")
    git("checkout", "src")
    write_database()
    done = apply("--verify", "db.json")
    assert "2 verified" in done.stderr and "1 reworded" in done.stderr
    assert tree("src") == patched and "argsort" in text()


def test_an_edit_in_a_review_goes_through_the_same_checks():
    terminal = pexpect.spawn(
        COMMAND[0], [*COMMAND[1:], "apply", "--interactive", "src/a.cc"], encoding="utf-8"
    )
    for prompt, typed in (
        ("uit: ", "e"),
        ("You can show {inputs.size()}, {axis}.", "The count {count} is wrong here."),
        ("unknown value {count}", WORDS),
        ("uit: ", "y"),
        ("uit: ", "e"),
        ("follow the author's: The axis must not be negative", "in a sort"),
        ("uit: ", "y"),
    ):
        terminal.expect_exact(prompt)
        terminal.sendline(typed)
    terminal.expect(pexpect.EOF)
    joined = re.sub(r'"\s+"', "", text())
    assert "takes one input, but got %s." in joined and "The axis must not be negative in a sort" in joined


ANSWERER = """
    import json, sys, time
    prompt = sys.stdin.read()
    entries = [json.loads(line) for line in prompt.splitlines() if line.startswith('{"version"')]
    assert prompt.startswith("# Word the error messages")
    with open("asked.txt", "a") as log:
        log.write("".join(entry["function"] + "\\n" for entry in entries))
    fault = sys.argv[1] if entries[0]["function"] == "f0" else ""
    if fault == "fail":
        sys.exit("no credit is left")
    if fault == "hang":
        time.sleep(600)
    while fault == "flood":
        print("x" * 100_000)
    if fault == "prose":
        sys.exit(print("I am sorry, but I {cannot} do that."))
    value = "{Evil()}" if fault == "refused" else "{n}"
    answers = [{"id": each["id"], "message": f"The model says that {value} is bad."} for each in entries]
    print("Here they are:\\n```json\\n" + json.dumps(answers, indent=2) + "\\n```")
"""


def many_checks():
    write({"src/a.cc": "".join(f"void f{n}(int n) {{ CHECK_GT(n, 0); }}\n" for n in range(45))})
    Path("src/b.py").unlink()


def ask(fault, *words):
    Path("answerer").write_text(dedent(ANSWERER))
    Path("asked.txt").write_text("")
    done = apply("--message-command", shlex.join([sys.executable, "answerer", fault]), *words)
    return done, len(text("asked.txt").split())


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("fail", "20 messages, in 1 of 3 batches: the command failed with status 1: no credit is left"),
        ("hang", "20 messages, in 1 of 3 batches: the command timed out after 5 s"),
        ("flood", "20 messages, in 1 of 3 batches: the command wrote far more"),
        ("prose", "20 messages, in 1 of 3 batches: the command gave no answer in JSON"),
        ("refused", "25 reworded, 20 refused"),
    ],
)
def test_a_bad_batch_costs_only_itself_and_a_second_run_asks_only_for_it(fault, told):
    many_checks()
    done, asked = ask(fault, "--dry-run", "--message-timeout", "5")
    assert (done.returncode, asked) == (0, 45) and told in done.stderr, done.stderr
    assert (done.stdout.count("The model says"), done.stdout.count("PADDLE_ENFORCE_GT")) == (25, 45)
    assert ask("none", "--dry-run")[1] == 20
    assert ask("none")[1] == 0
    assert text().count("The model says") == len(stored()) == 45


def test_a_command_never_replaces_what_a_person_wrote():
    many_checks()
    answer(_1="A person wrote these words.", _2="Short.")
    assert ask("none")[1] == 43
    assert [entry["message"] for entry in stored()[1:3]] == ["A person wrote these words.", "Short."]


def test_a_command_comes_only_from_the_flag_and_meets_no_shell():
    echo = shlex.join([sys.executable, "-c", "pass"])
    assert apply("--dry-run", "--message-command", f"{echo} > made; touch made $(touch made)").returncode == 0
    before = tree()
    for command in ("no-such-program", "'unclosed", " "):
        assert apply("--message-command", command).returncode == 2
    assert tree() == before
    write({"macromigrate.toml": 'message-command = "touch made"'})
    assert run("apply").returncode == 2 and not Path("made").exists()


class Model(BaseHTTPRequestHandler):
    """This answers as a chat server does, and words each entry by its function."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        lines = request["messages"][-1]["content"].splitlines()
        entries = [json.loads(line) for line in lines if line.startswith('{"version"')]
        self.server.asked += len(entries)
        answers = (
            {"id": each["id"], "message": f"The server words {each['function']}: {{n}}."} for each in entries
        )
        delta = {"role": "assistant", "content": "\n".join(map(json.dumps, answers))}
        chunk = {"id": "1", "model": "m", "choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


def test_the_llm_recipe_runs_as_it_is_written(tmp_path):
    many_checks()
    [recipe] = (block for block in re.findall(r"```sh\n(.*?)```", PAGE, re.S) if "'llm " in block)
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.asked = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        models = [
            {"model_id": "my-model", "model_name": "m", "api_base": f"http://127.0.0.1:{server.server_port}"}
        ]
        write({tmp_path / "llm/extra-openai-models.yaml": json.dumps(models)})
        # Nothing else is inherited, so no key, proxy or model of the developer's own is in reach.
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        environment = {"PATH": path, "HOME": str(tmp_path), "LLM_USER_PATH": str(tmp_path / "llm")}
        done = subprocess.run(["sh", "-ec", recipe], env=environment, capture_output=True, text=True)
        server.shutdown()
    assert (done.returncode, server.asked, text().count("The server words")) == (0, 45, 45), done.stderr


def test_the_manual_s_entry_has_the_keys_of_a_real_one():
    [shown] = re.findall(r"```json\n(.*?)```", PAGE, re.S)
    assert list(json.loads(shown)) == list(exported()[0])
    assert "`values`" in run("messages", "instructions").stdout


# Each check's comment lists exactly the values that it offers.
OFFERS = r"""
#include <glog/logging.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#define ON true
struct Box { int width; int height; std::string title; int area() const { return width * height; } };
bool Parse(const std::string& text, int* out);
bool Fill(int& out);
bool Take(std::string text);
int Next();
std::string ReadPassword();
#define EACH_TASK(name) auto name = []
void Use(int);

void Pack(const std::string& name, const std::vector<Box>& boxes, const char* label, std::string api_key) {
  int used;
  for (size_t i = 0; i < boxes.size(); ++i) {
    CHECK_GT(boxes[i].width, 0);  // boxes[i].width; i; boxes.size(); name; name.size()
  }
  CHECK(ON);  // name; name.size(); boxes.size()
}
void Locals(int n, int& out, const int& in) {
  int given = 1, unset, braced{2}, later;
  static int counter = 0;
  volatile int port = 0;
  std::vector<int> rows;
  later = 3;
  { int inner = 1; }
#ifdef EXTRA
  int extra = 1;
#endif
  CHECK(ON);  // n; in; given; braced; later; rows.size()
  int after = 1;
}
void Hidden(int n) {
  { int n; CHECK(ON); }  //
}
void Changed(const std::string& text, std::string own) {
  int n = 0, m = 0, unset;
  CHECK(Parse(text, &n));  // text; text.size(); m; own; own.size()
  CHECK(Fill(unset));  // text; text.size(); n; m; own; own.size()
  CHECK(ON) << ++m;  // text; text.size(); n; own; own.size()
  CHECK(Take(std::move(own)));  // text; text.size(); n; m
  CHECK(ON);  // text; text.size(); n; m
}
void MovedInLoop(std::vector<int> outer) {
  while (Next()) {
    std::vector<int> inner;
    CHECK(ON);  // inner.size()
    auto a = std::move(outer), b = std::move(inner);
  }
}
void Dangling(std::map<std::string, int> ids, const std::string& name) {
  ids.erase(name);
  CHECK(ON);  // ids.size()
}
void References(std::vector<int> rows) {
  const int& last = rows.back();
  CHECK(ON);  // last; rows.size()
  rows.push_back(1);
  std::string_view view = std::string("gone");
  CHECK(ON);  // rows.size()
  for (const int& row : rows) CHECK(ON);  // row; rows.size()
  for (const int& row : rows) { rows.resize(9); CHECK(ON); }  // rows.size()
}
void Pointers(const Box* box, const Box* other) {
  Use(box->height + other->height);
  CHECK(box && box->width > 0);  //
  CHECK_GT(box->width, 0);  // box->width; box->height
}
void Parts(const Box& box, Box copy) {
  if (Next()) Use(box.height);
  Use(box.area());
  Fill(copy.width);
  CHECK(ON);  // box.area()
}
void Lambdas(int outer, int shared) {
  auto task = [&](int own) { CHECK(ON); shared = own; };  // own
  CHECK(ON);  // outer
}
void Secrets(int n) {
  const std::string text = ReadPassword();
  constexpr int kMost = 3;
  CHECK_LT(n, kMost);  // n; kMost
}
void MacroBlock(int outer) {
  EACH_TASK(task) { int own = 1; CHECK(ON); };  // own
}
void Bound(int lhs, int n) {
  CHECK_EQ(Unknown(), Unknown());  // Unknown(); Unknown() again; n
}
template <int... ns> void Packs(decltype(ns)... values) { CHECK(ON); }  //
#define OWN(x) do { int own = 1; CHECK(x); } while (0)  // #x

class Canvas {
 public:
  explicit Canvas(int width) : width_(width), sometimes_(0) {}
  Canvas();
  void Draw() { CHECK(ON); }  // width_; scale_; rows_.size()
  void Set() { lazy_ = 1; CHECK(ON); }  // width_; scale_; rows_.size(); lazy_
  void Later() { auto task = [] { CHECK(ON); }; }  //
  static void Make();
  struct Inner { void Get() { CHECK(ON); } };  //
 private:
  int width_, height_of_nothing_;
  int sometimes_;
  int lazy_;
  double scale_ = 1;
  std::vector<int> rows_;
  std::string password_;
};
Canvas::Canvas() : width_{0} {}
void Canvas::Make() { CHECK(ON); }  //
struct Queue {
  void Push(int n) { CHECK(ON); }  // n; limit_
  std::mutex mutex_;
  std::vector<int> items_;
  const int limit_ = 3;
};
void Files(const char* path, const char* mode) {
  FILE* file = fopen(path, mode);
  CHECK(file);  // std::strerror(errno)
  CHECK_EQ(fclose(file), 0);  // std::strerror(errno)
  CHECK_EQ(fflush(file), 0) << Take("a");  //
  CHECK(path);  //
}
template <class Map> void Insert(Map* map) {
  typedef typename Map::value_type value_type;
  CHECK(map->insert(value_type()).second);  //
}
enum class Mode { kFast };
enum class Wide : long long { kFar };
enum Flag { kHigh = 1ULL << 40 };
struct Options { Mode mode; };
void Enums(Mode mode, Wide wide, Flag flag, Options options) {
  switch (options.mode) {
    default: CHECK(ON);  // static_cast<int>(mode); static_cast<int>(options.mode)
  }
}
struct Link { std::string from; };
struct Links {
  bool Erase(const std::string& name);
  void Drop(const Link& link) { CHECK(Erase(link.from)); }  //
} *links;
void Passed(std::vector<std::string> own, const std::vector<std::string>& lent, const Link& link, int* out) {
  CHECK(Parse(own[0], out));  // own.size(); lent.size()
  CHECK(links->Erase(link.from));  // own.size(); lent.size()
  CHECK(Parse(link.from, out));  // own.size(); lent.size()
}
void Owned(Link link, int* out) {
  CHECK(Parse(link.from, out));  // link.from; link.from.size()
}
void Threads(std::vector<int> rows, int n) {
  std::thread(Work, std::ref(rows)).detach();
  CHECK(ON);  // n
}
"""


def test_a_value_is_offered_only_if_it_is_proved_safe_and_all_that_is_offered_compiles():
    source = OFFERS.replace(
        "#define ON true", "#define ON true\nint Work(std::vector<int>&);\n#include <unknown>"
    )
    write({"src/a.cc": source, "include/unknown": ""})
    entries, lines = exported("src/a.cc", "--unsafe-fixes"), source.lstrip().splitlines()
    wanted = {
        number: sorted(filter(None, line.partition("  //")[2].strip().split("; ")))
        for number, line in enumerate(lines, 1)
        if "CHECK" in line
    }
    assert {entry["line"]: sorted(entry["values"]) for entry in entries} == wanted
    store(
        {**entry, "message": "All of the values on offer: {" + "} {".join(entry["values"]) + "}"}
        for entry in entries
        if entry["values"]
    )
    assert " 0 refused" in apply("src/a.cc", "--unsafe-fixes").stderr
    write({"include/unknown": "int Unknown();\n"})
    toolchain.build(["src/a.cc"], "a.o", ["-fsyntax-only", "-Iinclude", toolchain.paddle().flags[0]])


def test_a_file_of_version_1_still_finds_its_checks():
    ids = ["77d9ff58c7-07546096", "2b7a012274-13a7f343"]
    store({"version": 1, "id": name, "message": "These words were stored long ago."} for name in ids)
    assert "2 reworded, 0 refused, 0 passed over" in apply().stderr
