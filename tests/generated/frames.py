"""These are the statements and functions that a check can stand in. `$S` is what they hold."""

# Each is a pair of what goes before the function, and the statement.
STATEMENTS = [
    *[("", "$S")] * 12,
    ("", "if (k != 3) $S"),
    ("", 'if (k != 3) $S else Note("else");'),
    ("", 'if (k == 3) Note("then"); else $S'),
    ("", 'if (k < 9) if (k != 3) $S else Note("inner else");'),
    ("", "for (int i = 0; i < 2; ++i) $S"),
    ("", "do $S while (false);"),
    ("", 'switch (k) { case 0: case 1: case 2: $S Note("next"); break; default: Note("default"); }'),
    ("", 'if (k == 3) goto done; $S done: Note("done");'),
    ("", "again: $S"),
    ("", "[&] { $S }();"),
    ("", "[&](auto) { $S }(0);"),
    ("", 'Note("value", ({ $S 1; }));'),
    ("", "$S $S"),
    ("", 'int lhs = 1, rhs = 2, status = 3, value = 4, result = 5; $S Note("names", lhs + rhs + status + value + result);'),
    ("", '$S int lhs = 1, rhs = 2, status = 3, value = 4, result = 5; Note("names", lhs + rhs + status + value + result);'),
    ("", "int unset; int* nowhere = nullptr; std::vector<int> none; $S"),
    ("", "\n#ifndef NOT_DEFINED\n$S\n#else\n$S\n#endif\n"),
    ("", '\n#ifdef NOT_DEFINED\nif (k > 9) {\n#else\nif (k < 9) {\n#endif\n$S }'),
    ("", '\n#ifndef NOT_DEFINED\nif (k != 3)\n#endif\n$S'),
    ("", 'try { $S } catch (...) { throw; }'),
    ("", 'try { $S } catch (const std::bad_cast&) { Note("caught"); }'),
    ("", 'try { $S } catch (const std::exception&) { Note("caught"); }'),
    ("", 'auto step = [&] { $S }; try { step(); } catch (...) { Note("caught"); }'),
    ("", 'std::function<void()> step = [&] { $S }; try { step(); } catch (...) { Note("caught"); }'),
    ('template <class F> void Quietly(F f) { try { f(); } catch (...) { Note("caught"); } }', "Quietly([&] { $S });"),
    ("", "[&]() noexcept { $S }();"),
    ("", "gate.lock(); $S gate.unlock();"),
    ("", "std::lock_guard<std::mutex> held(gate); $S"),
    ("", "std::thread worker([] {}); $S worker.join();"),
    ("", "std::thread([&] { $S }).join();"),
    ("", "auto later = std::async(std::launch::deferred, [&] { $S }); later.wait();"),
    ("", "std::unique_lock<std::mutex> held(gate, std::defer_lock); held.lock(); $S held.unlock();"),
    ("", "if (gate.try_lock()) { $S gate.unlock(); }"),
    ("", 'if constexpr (sizeof(int) > 1) $S else Note("else");'),
    ("", '{ std::shared_ptr<int> owner(new int, [&](int*) { $S }); }'),
    ("#define TWICE(s) do { s; s; } while (0)", "TWICE({ $S });"),
]  # fmt: skip

# Each defines `void Run()`. `$T` is the type that `$U` stands for in the function's body.
FUNCTIONS = [
    *["void Run() {\n$S\n}"] * 6,
    "struct Owner {\nvoid Check() const {\n$S\n}\n};\nvoid Run() { Owner().Check(); }",
    "struct Owner { void Check(); };\nvoid Owner::Check() {\n$S\n}\nvoid Run() { Owner().Check(); }",
    "struct Owner {\nint n;\nOwner() : n{1} {\n$S\n}\n};\nvoid Run() { Owner(); }",
    "struct Owner {\n~Owner() {\n$S\n}\n};\nvoid Run() { Owner(); }",
    "struct Owner {\nbool operator()(int) {\n$S\nreturn true;\n}\n};\nvoid Run() { Owner()(0); }",
    'struct Owner {\nOwner(int) {\n$S\n}\n};\nvoid Run() { std::vector<Owner> all; try { all.emplace_back(1); } catch (...) { Note("caught"); } }',
    'void Step() {\n$S\n}\nvoid Steps() { Step(); }\nvoid Run() try { Steps(); } catch (...) { Note("caught"); }',
    "template <class $U> void Check() {\n$S\n}\nvoid Run() { Check<$T>(); }",
    "template <class $U = bool> struct Owner {\nstatic void Check() {\n$S\n}\n};\nvoid Run() { Owner<$T>::Check(); }",
    "struct Sink : std::streambuf {\nint overflow(int c) override {\n$S\nreturn c;\n}\n};\n"
    "void Run() { Sink sink; std::ostream out(&sink); out << 'c'; }",
    "struct Owner {\noperator int() const {\n$S\nreturn 0;\n}\n};\n"
    'void Run() { Owner owner; int row[1]{}; try { Note("cell", row[owner]); } catch (...) { Note("caught"); } }',
    "struct Base { virtual void Step() {} };\nstruct Owner : Base {\nvoid Step() override {\n$S\n}\n};\n"
    'void Run() { Owner owner; Base& base = owner; try { base.Step(); } catch (std::exception&) { Note("caught"); } }',
    "void Step() {\n$S\n}\n" 'void Run() { void (*step)() = Step; try { step(); } catch (...) { Note("caught"); } }',
    "template <class... All> void Check(All... all) {\n$S\n}\nvoid Run() { Check(1, 2); }",
    "auto check = [] {\n$S\n};\nvoid Run() { check(); }",
    "namespace inner { namespace common {} namespace paddle {} void Check() {\n$S\n} }\nvoid Run() { inner::Check(); }",
    "void Check(const char* name, int* out, const std::string& path) {\n$S\n}\nvoid Run() { Check(nullptr, nullptr, \"p\"); }",
    "struct Shown {};\nstd::ostream& operator<<(std::ostream& out, Shown) {\n$S\nreturn out;\n}\n"
    "void Run() { std::ostringstream out; out << Shown(); }",
]  # fmt: skip

# In each of these the first operand, `$x`, is a parameter or a field of the function's own.
FUNCTIONS_WITH_OPERAND = [
    "void Check($T $x) {\n$S\n}\nvoid Run() { Check($V); }",
    "$D $x{};\nvoid Check(int, $T&& $x = $V) {\n$S\n}\nvoid Run() { Check(0); }",
    "template <class U> void Check(U&& $x) {\n$S\n}\nvoid Run() { Check($T($V)); }",
    "$D $x{};\nstruct Owner {\nvoid Check() {\n$S\n}\n$T $x = $V;\n};\nvoid Run() { Owner().Check(); }",
    "$D $x{};\nstruct Base { $T $x = $V; };\nstruct Owner : Base { void Check(); };\nvoid Owner::Check() {\n$S\n}\n"
    "void Run() { Owner().Check(); }",
    "struct Owner {\n$D $x{};\nOwner($T $x) : $x() {\n$S\n}\n};\nvoid Run() { Owner{$V}; }",
    "struct Base { $T $x = $V; };\n$D $x{};\ntemplate <class B> struct Owner : B {\nusing B::$x;\nvoid Check() {\n$S\n}\n};\n"
    "void Run() { Owner<Base>().Check(); }",
    "struct Owner { using Type = $T; void Check(Type); };\nusing Type = $D;\nvoid Owner::Check(Type $x) {\n$S\n}\n"
    "void Run() { Owner().Check($V); }",
]  # fmt: skip

# These are the author's own words. Most hold something that a format or a literal must escape.
WORDS = [
    '" is wrong"', '" of "', '": "', '" 100% sure "', '" %d %s "', '" {} {0} "', '" \\"quoted\\" "', '" back\\\\slash "',
    '" a; b "', '" tab\\t\\x41" "1 "', 'R"( raw "%" \\n )"', "' '", "'%'", "'\"'", '" two\\nlines "', '" caf\\xc3\\xa9 é "',
    '" a sentence that is long enough to be cut in two by any layout that keeps to eighty columns "',
]  # fmt: skip
STREAMED = [
    "std::hex", "std::setw(9)", "std::boolalpha", "std::setprecision(2)", "std::fixed", "std::endl", "k", "k + 1",
    '(k ? "yes" : "no")', "(k << 2)", "1.50", "0x10", "true", "__func__", "sizeof(int)", "std::string(k, 'y')",
    "std::to_string(k)", "static_cast<char>('a' + k)", '"<|" << uint8_t(65 + k) << "|>"', '"<|" << (k > 1) << "|>"', "1e9 + k",
]  # fmt: skip
LITERALS = [
    "0",
    "0",
    "1",
    "2",
    "-1",
    "1011",
    "2022",
    "0U",
    "1011UL",
    "0.25",
    "0.0f",
    "true",
    "false",
    "'%'",
    "0x3F3",
    "1LL << 32",
]

# Each changes how a statement is spaced, and nothing else.
SPACINGS = [
    *[{}] * 5,
    {
        ") {": "){",
        ", ": ",",
        " << ": "<<",
        " = ": "=",
        " < ": "<",
        " == ": "==",
        "if (": "if(",
        "for (": "for(",
    },
    {" << ": "\n    << ", ", ": ",\n    ", ") {": ")\n{", " && ": " &&\n  "},
    {", ": " /* a, b) */ , ", " << ": " /* ; */ << ", "CHECK(": "CHECK ( "},
    {", ": ",  // why; (\n  ", " && ": " and ", " || ": " or ", " != ": " not_eq "},
]
