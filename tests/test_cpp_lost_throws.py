"""A check is left where its exception would be lost or do harm, and only there."""

import pytest
from support import findings, reasons, run, write

HEADER = """
#define API_BEGIN() try {
#define API_END() } catch (...) { return -1; } return 0;
#define API_END_ALLOC() } catch (const std::bad_alloc&) {}
#define LOCKED_BEGIN() Lock(); API_BEGIN()
#define SAFELY(statement) try { statement; } catch (std::exception& e) { Log(e); }
#define SAFELY_TWICE(...) SAFELY(__VA_ARGS__) SAFELY(__VA_ARGS__)
#if HAVE_EXCEPTIONS
#define TRY try
#define CATCH(x) catch (x)
#define guarded_begin try {
#else
#define TRY if (true)
#define CATCH(x) if (false)
#endif
using Done = std::future<void>;
typedef std::exception AnyError;
struct Pool {
  template <class F> std::future<void> Add(F work);
  template <class F, class... A> auto Post(F&& f, A&&... a) -> std::future<decltype(f(a...))> { return {}; }
  template <class F> auto Spawn(F f) { std::packaged_task<void()> t(f); auto r = t.get_future(); return r; }
  Done Start(std::function<void()> work);
  template <class F> void ForEach(F f) { std::async(std::launch::async, f).get(); }
  template <class F> void Forget(F f) { std::async(std::launch::async, f).wait(); }
  template <class F> void Fire(F f) { Add(std::move(f)); }
  template <class F> void Queue(F f) { std::packaged_task<void()> t(f); tasks_.push(std::move(t)); }
  void Wait(std::future<void> one, std::function<void()> then);
};
template <class F> bool Attempt(F&& step) { try { std::forward<F>(step)(); } catch (...) { return false; } }
struct Workers {
  void Give(std::function<void()> job) { jobs_.push(std::move(job)); }
  void Loop() { for (;;) { auto job = std::move(jobs_.front()); try { job(); } catch (...) {} } }
};
struct Unmap { void operator()(Page* page) const; };
using Pages = std::unique_ptr<Page, Unmap>;
"""
C = "CHECK(k);"
TASK = "[k] { CHECK(k); }"
LOAD = "void Load(int k) { CHECK(k); }\n"
SWALLOW = "catch (...) {}"
LEFT = {
    "in-try": [
        f"int f() {{ API_BEGIN(); {C} API_END(); }}",
        f"int f() {{ LOCKED_BEGIN() if (a) {{ {C} }} API_END() }}",
        f"int f() {{ API_BEGIN(); API_BEGIN(); API_END_ALLOC(); {C} API_END(); }}",
        f"int f() {{ API_BEGIN(); {C} }} {SWALLOW} }}",
        f"int f() {{ try {{ {C} API_END(); }}",
        f"int f() {{ API_BEGIN(); {C} END_FROM_ELSEWHERE(); }}",
        f"int f() {{ guarded_begin {C} API_END(); }}",
        f"void f() {{ TRY {{ {C} }} CATCH(...) {{}} }}",
        f"void f() {{ SAFELY_TWICE([&] {{ {C} }}()); }}",
        f"#define BEGIN try {{\n#define END }} {SWALLOW}\nvoid f() {{ BEGIN {C} END }}",
        f"#define STEP(k) API_BEGIN() {C} API_END()",
        f"#define STEP(k) try {{ {C} }} {SWALLOW}",
        f"void f() {{ try {{ {C} }} catch (const AnyError&) {{}} }}",
        f"A::A() try : a_(1), b_{{2}} {{ {C} }} {SWALLOW}",
        f"int f() {{\n#if A\nAPI_BEGIN(); if (a) {{\n#else\nAPI_BEGIN(); if (b) {{\n#endif\n}} {C} API_END(); }}",
    ],
    "called-in-try": [
        LOAD + f"void f() {{ try {{ Load(1); }} {SWALLOW} }}",
        LOAD + f"void g() {{ Load(1); }}\nvoid f() {{ try {{ g(); }} {SWALLOW} }}",
        LOAD + "int f() { API_BEGIN(); Load(1); API_END(); }",
        LOAD + "void f() { SAFELY(Load(1)); }",
        LOAD + "void f() { try { Load(1); } catch (...) { if (strict) throw; } }",
        LOAD + "void f() { try { Load(1); } catch (...) { if (lax) { return; } throw; } }",
        LOAD + "int f() { try { Load(1); } catch (...) { return 1; } }",
        LOAD + f"void f() {{ auto g = std::bind(Load, 1); try {{ g(); }} {SWALLOW} }}",
        LOAD + f"void f() {{ void (*g)(int) = &Load; try {{ g(1); }} {SWALLOW} }}",
        LOAD + f"void f() {{ try {{ std::for_each(a, b, Load); }} {SWALLOW} }}",
        f"void f() {{ auto step = {TASK}; try {{ step(); }} {SWALLOW} }}",
        f"void f() {{ std::function<void()> step({TASK}); try {{ step(); }} {SWALLOW} }}",
        f"void f() {{ steps.push_back({TASK}); for (auto& s : steps) try {{ s(); }} {SWALLOW} }}",
        f"void A::Set() {{ step_ = {TASK}; }}\nvoid A::Run() {{ try {{ step_(); }} {SWALLOW} }}",
        f"struct A {{ void Open() {{ {C} }} }};\nvoid f(A a) {{ try {{ a.Open(); }} {SWALLOW} }}",
        f"A::A(int k) {{ {C} }}\nvoid f() {{ try {{ A a(1); }} {SWALLOW} }}",
        f"struct Step {{ void operator()(int k) {{ {C} }} }};\nvoid f() {{ Step s; try {{ s(1); }} {SWALLOW} }}",
        f"template <class T> void Load(T k) {{ {C} }}\nvoid f() {{ try {{ Load<int>(1); }} {SWALLOW} }}",
        f"#define NEED(k) do {{ {C} }} while (0)\nvoid f() {{ try {{ NEED(1); }} {SWALLOW} }}",
        f"template <class F> void Try(F g) {{ try {{ g(); }} {SWALLOW} }}\nvoid f() {{ Try({TASK}); }}",
        f"void f() {{ auto run = [](auto g) {{ try {{ g(); }} {SWALLOW} }}; run({TASK}); }}",
        f"void f() {{ Attempt({TASK}); }}",
        f"void f() {{ workers.Give({TASK}); }}",
        f"void f() {{ auto r = std::async({TASK}); try {{ r.get(); }} {SWALLOW} }}",
    ],
    "in-task": [
        f"void f() {{ std::async(std::launch::async, {TASK}).wait(); }}",
        f"void f() {{ auto r = std::async({TASK}); }}",
        f"void f() {{ auto r = std::async({TASK}); r.wait(); }}\nvoid g() {{ auto r = h(); r.get(); }}",
        f"void f() {{ auto r = std::async({TASK}); r = std::async(g); r.get(); }}",
        f"void f() {{ auto step = {TASK}; std::async(step).wait(); }}",
        LOAD + "void f() { std::async(std::launch::async, Load, 1).wait(); }",
        LOAD + "void f() { std::async([] { Load(1); }).wait(); }",
        f"void A::Work(int k) {{ {C} }}\nvoid A::f() {{ pool_->Post(&A::Work, this, 1); }}",
        f"struct Job {{ void operator()() {{ {C} }} }};\nvoid f() {{ pool.Add(Job{{}}); }}",
        f"struct Job {{ void operator()() {{ {C} }} }};\nvoid f() {{ pool.Add(Job(1)); }}",
        f"void f() {{ std::packaged_task<void()> task({TASK}); task(); }}",
        f"void f() {{ std::packaged_task<void()> task{{{TASK}}}; auto r = task.get_future(); r.wait(); }}",
        f"void f() {{ auto task = std::make_shared<std::packaged_task<void()>>({TASK}); (*task)(); }}",
        f"void f() {{ std::vector<std::packaged_task<void()>> all; all.emplace_back({TASK}); }}",
        f"void f() {{ all.push_back(pool.Add({TASK})); for (auto& r : all) r.wait(); }}",
        f"void f() {{ all.push_back(pool.Add(g)); all.push_back(pool.Add({TASK})); all[0].get(); }}",
        f"void f() {{ while (more) all.push_back(pool.Add({TASK})); all.back().get(); }}",
        f"void f() {{ pool.Spawn({TASK}); }}",
        f"void f() {{ pool.Start({TASK}); }}",
        f"void f() {{ pool.Forget({TASK}); }}",
        f"void f() {{ pool.Fire({TASK}); }}",
        f"void f() {{ pool.Queue({TASK}); }}",
        f"Done Later(Job job);\nvoid f() {{ Later({TASK}); }}",
        f"void f() {{ outside.enqueue({TASK}); }}",
        f"void f() {{ std::future<void> r = outside.Launch({TASK}); r.wait(); }}",
        f"std::future<void> Begin() {{ return std::async({TASK}); }}",
        f"auto Begin() {{ return std::async({TASK}); }}\nvoid f() {{ Begin().get(); Begin().wait(); }}",
    ],
    "in-deleter": [
        f"void f() {{ std::shared_ptr<int> p(q, [](int* k) {{ {C} }}); }}",
        f"void f() {{ auto p = std::shared_ptr<int>{{q, [](auto k) {{ {C} }}}}; }}",
        f"void f() {{ p.reset(Open(a, b), [this](Handle k) {{ {C} }}); }}",
        f"void f() {{ p.reset(q, [](std::map<int, int>* k) {{ {C} }}); }}",
        f"A::A() : p_(new int, [](int* k) {{ {C} }}) {{}}",
        f"using P = std::shared_ptr<int>;\nvoid f() {{ P p(q, [](int* k) {{ {C} }}); }}",
        f"void f() {{ auto d = [](int* k) {{ {C} }}; std::unique_ptr<int, decltype(d)> p(q, d); }}",
        f"void f() {{ std::unique_ptr<int, void (*)(int*)> p(q, [](int* k) {{ {C} }}); }}",
        f"void Drop(int* k) {{ {C} }}\nvoid f() {{ std::shared_ptr<int> p(q, &Drop); }}",
        f"struct Put {{ void operator()(int* k) const {{ {C} }} }};\nstd::unique_ptr<int, Put> p;",
        f"void Unmap::operator()(Page* k) const {{ {C} }}",
        f"struct Done {{ void operator()(FILE* k) const {{ {C} fclose(k); }} }};",
        f"template <> struct std::default_delete<A> {{ void operator()(A* k) const {{ {C} }} }};",
    ],
    "in-coroutine": [
        f"Task f() {{ {C} co_return; }}",
        f"Task f() {{ if (a) {{ co_await g(); }} {C} }}",
        f"void f() {{ auto g = []() -> Items {{ {C} co_yield 1; }}; }}",
        LOAD + "Task f() { Load(1); co_return; }",
    ],
    "in-forked-child": [
        'void f() { if (vfork() == 0) PCHECK(execl(path, "x", nullptr) >= 0); }',
        f"void f() {{ if (!fork()) {{ {C} _exit(0); }} }}",
        f"void f() {{ pid_t pid = ::fork(); if (pid < 0) return; else if (0 == pid) {{ {C} _exit(0); }} }}",
        f"void f() {{ if ((pid = fork()) != 0) {{ g(); }} else {{ {C} }} }}",
        f"void f() {{ int pid = fork(); if (pid > 0) return; {C} }}",
        f"void f() {{ if (fork() == 0) {{ g(); }} {C} }}",
        f"void f() {{ if (fork() == 0) {{ if (a) _exit(0); }} {C} }}",
        f"void f() {{ switch (fork()) {{ case -1: return; case 0: {C} _exit(0); default: break; }} }}",
        LOAD + "void f() { if (fork() == 0) { Load(1); _exit(0); } }",
    ],
}
REWRITTEN = [
    f"struct A : Base {{ A(); }};\nstruct B : Base {{ B() {{ {C} }} }};\nvoid f() {{ SAFELY(new A); }}",
    f"void f() {{ auto begin = [&] {{ return pool.Add({TASK}); }}; begin().get(); }}",
    f"int f() {{ API_BEGIN(); API_END(); {C} }}",
    f"int f() {{ {C} API_BEGIN(); API_END(); }}",
    f"int f() {{ API_BEGIN(); API_END(); }}\nvoid g() {{ {C} }}",
    f"int f() {{ API_BEGIN(); {C} API_END_ALLOC(); }}",
    f"void f() {{ SAFELY(g()); {C} }}",
    f"void f() {{ TRY {{ g(); }} CATCH(...) {{ {C} }} }}",
    f"#define STEP() try {{ g(); }} {SWALLOW}\nvoid f() {{ STEP(); {C} }}",
    LOAD + "void f() { try { Load(1); } catch (...) { Undo(); throw; } }",
    LOAD + "void f() { try { Load(1); } catch (std::bad_alloc&) {} }",
    LOAD + "int main() { try { Load(1); } catch (std::exception& e) { Print(e); return 1; } }",
    LOAD + f"void f() {{ Load(1); try {{ g(); }} {SWALLOW} }}",
    f"int Load(int k) {{ {C} }}\nvoid f() {{ int n = Load(1); try {{ g(n); }} {SWALLOW} }}",
    f"void g() {{ auto step = {TASK}; step(); }}\nvoid f() {{ auto step = h; try {{ step(); }} {SWALLOW} }}",
    f"void f() {{ std::async(std::launch::async, {TASK}).get(); }}",
    f"void f() {{ std::future<void> r = std::async({TASK}); r.wait(); r.get(); }}",
    f"void f() {{ auto r = std::async({TASK}).share(); auto s = std::move(r); s.get(); }}",
    f"void f() {{ all.emplace_back(pool.Add({TASK})); for (auto& r : all) r.get(); }}",
    f"void f() {{ std::vector<std::future<void>> all(n); all[i] = pool.Add({TASK}); all[j].get(); }}",
    f"void f() {{ all.push_back(pool.Add({TASK})); all[0].get(); }}",
    f"void f() {{ for (;;) {{ all.push(pool.Add({TASK})); }} while (n) {{ all.front().get(); all.pop(); }} }}",
    f"void A::Begin() {{ done_ = pool.Add({TASK}); }}\nvoid A::End() {{ done_.get(); }}",
    f"void f() {{ std::packaged_task<void()> t({TASK}); auto r = t.get_future(); t(); r.get(); }}",
    f"void f() {{ std::packaged_task<void()> t({TASK}); t(); t.get_future().get(); }}",
    f"auto Begin() {{ return std::async({TASK}); }}\nvoid f() {{ Begin().get(); }}",
    f"std::future<void> Begin(int k) {{ {C} return std::async(g); }}",
    f"int Load(int k) {{ {C} }}\nvoid f() {{ std::async(g, Load(1)).wait(); }}",
    f"void f() {{ pool.ForEach({TASK}); }}",
    f"void f() {{ pool.Wait(r, {TASK}); }}",
    f"void f() {{ std::thread({TASK}).join(); }}",
    f"void f(int* k) {{ std::shared_ptr<int> p(q, Drop); {C} }}",
    f"void f() {{ std::unique_ptr<int> p(new int); Visit(a, [](int* k) {{ {C} }}); }}",
    f"struct Visitor {{ void operator()(Expr* k) {{ {C} }} }};\nstd::unique_ptr<Visitor> p;",
    f"void f() {{ {C} auto g = []() -> Task {{ co_return; }}; }}",
    f"void f() {{ {C} if (fork() == 0) _exit(0); }}",
    f"void f() {{ int pid = fork(); if (pid == 0) {{ g(); _exit(0); }} {C} }}",
    f"void f() {{ int pid = fork(); if (pid == 0) {{ Child(); }} waitpid(pid, 0, 0); {C} }}",
    f"void f() {{ if (fork() == 0) {{ g(); }} else {{ {C} }} }}",
    f"void f() {{ if (pid_t pid = fork(); pid > 0) {{ {C} }} }}",
    f"void f() {{ switch (fork()) {{ case 0: _exit(0); default: {C} }} }}",
    f"void f() {{ repository.fork(); {C} }}",
]
EACH_LEFT = [(text, reason) for reason, texts in LEFT.items() for text in texts]


def beside_the_header(text, **settings):
    write({"api.h": HEADER})
    return reasons(f'#include "api.h"\n{text}', **settings)


@pytest.mark.parametrize(("text", "reason"), EACH_LEFT)
def test_left_unless_unsafe_fixes_are_asked_for(text, reason):
    assert beside_the_header(text) == [reason]
    assert beside_the_header(text, unsafe_fixes=True) == [None]


@pytest.mark.parametrize("text", REWRITTEN)
def test_rewritten(text):
    assert beside_the_header(text) == [None]


def test_a_try_macro_of_a_header_that_is_not_reached_does_not_count():
    write({"api.h": HEADER, "a.cc": '#include "api.h"\n' + LOAD, "b.cc": f"void f() {{ API_BEGIN(); {C} }}"})
    assert findings() == [("a.cc", 2, None), ("b.cc", 1, None)]


@pytest.mark.parametrize("reason", ["in-task", "in-deleter", "in-coroutine", "in-forked-child"])
def test_a_check_that_throws_today_loses_nothing_more_there(reason):
    assert beside_the_header(LEFT[reason][1], from_=("dmlc",)) == [None]


@pytest.mark.parametrize(
    ("handlers", "reason"),
    [
        ("catch (dmlc::Error&) {}", "handler-changes"),
        ("catch (dmlc::Error&) { Retry(); } catch (...) {}", "handler-changes"),
        ("catch (dmlc::Error& a) { Keep(a); } catch (std::exception& b) { Keep(b); }", None),
        (
            "catch (dmlc::Error& e) { Keep(e); } catch (std::exception& e) { Keep(dmlc::Error(e.what())); }",
            None,
        ),
    ],
)
def test_a_caller_s_handlers_must_treat_the_old_and_the_new_exception_alike(handlers, reason):
    assert reasons(LOAD + f"void f() {{ try {{ Load(1); }} {handlers} }}", from_=("dmlc",)) == [reason]


def test_the_summary_lists_the_handlers_that_would_swallow_the_exception():
    far = """
        void a() { try { f(); } catch (...) {} }
        void b() { try { f(); } catch (...) { Undo(); throw; } }
        void c() { try { f(); } catch (std::bad_alloc&) {} }
        #define END } catch (const std::exception& e) { Log(e); }
        // catch (...) {}
    """
    write({"a.cc": LOAD, "far.cc": far})
    assert "would swallow that:\n  far.cc:1,4\n" in run("apply", "--dry-run").stderr
    assert "would swallow" not in run("apply", "--dry-run", "--from", "dmlc").stderr


def test_the_line_that_starts_a_lost_task_is_named():
    write({"a.cc": LOAD + "void f() {\n  std::async(Load, 1).wait();\n}"})
    assert "(it is started on line 3)" in run("check").stdout


def test_a_lambda_whose_head_names_a_call_operator_is_no_function_object():
    text = "void f(int k) { std::packaged_task<void()> task([k] operator() { CHECK(k); }); }"
    assert reasons(text) == ["in-task"]
