// Declarations that stand further from the check, and messages that only a stream can print.
#include <glog/logging.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <vector>

using Counter = std::atomic<int>;
struct Base { virtual int id() const { return 0; } bool operator==(const Base& o) const { return id() == o.id(); } };
struct Derived : Base { int n; explicit Derived(int n) : n(n) {} int id() const override { return n; } };
std::ostream& operator<<(std::ostream& os, const Base& base) { return os << "id " << base.id(); }
class Queue {
 public:
  explicit Queue(int k) : waiting_(k) {}
  void Drain();
 private:
  Counter waiting_;
};
void Queue::Drain() { CHECK_EQ(waiting_, 0); }
int calls = 0;
int Next() { return ++calls; }
#define LOW_BITS 1 | 2
#define NEED(condition, message) do { CHECK(condition) << message; } while (0)
#define NEED_UNSET(x) do { CHECK(!x); } while (0)
#define NEED_POSITIVE(v) \
  do {                   \
    CHECK_GT(v, 0);      \
  } while (0)

void t_alias_member(int k) { Queue(k).Drain(); }
void t_element(int k) { std::vector<std::atomic<int>> live(1); live[0] = k; CHECK_EQ(live[0], 1); }
void t_auto_reference(int k) { Counter live(k); auto& same = live; CHECK_EQ(same, 1); }
void t_dereferenced(int k) { std::unique_ptr<Base> a(new Derived(k)), b(new Derived(1)); CHECK_EQ(*a, *b); }
void t_shadowed(int k) { int n = 0; { std::atomic<int> n(k); CHECK(n > 1); } (void)n; }
int* limit = nullptr;
template <int limit> void NeedLimit() { CHECK(limit); }
void t_template_parameter(int k) { k ? NeedLimit<1>() : NeedLimit<0>(); }
void t_else_sees_condition(int k) { int n = 0; if (Counter n{k}; k == 3) {} else { CHECK(n > 1); } (void)n; }
struct Limited { int limit; };
struct Inherits : Limited { void Need() { CHECK(limit); } };
void t_inherited_member(int k) { Inherits{{k}}.Need(); }
void t_closed_scope(int k) { Counter n(k); { int n = 0; (void)n; } CHECK_EQ(n, 1); }
void t_loop_variable(int k) { Counter i(k); for (int i = 0; i < 1; ++i) {} CHECK_EQ(i, 1); }
// says: id 2
void t_streamed_pointee(int k) { Derived two(2); Base* base = &two; CHECK(k) << "found " << *base; }
// says: 1 then 2
void t_message_order(int k) { CHECK(k) << Next() << " then " << Next(); }
// says: in t_function_name ff
void t_function_name(int k) { CHECK(k) << "in " << __func__ << " " << std::hex << 255; }
// says: key 1f
void t_binding(int k) { for (auto& [key, value] : std::map<int, int>{{31, 0}}) CHECK(k) << "key " << std::hex << key; }
// says: got 0 items
void t_parameter_is_a_stream(int k) { NEED(k, "got " << k << " items"); }
void t_parameter_precedence(int k) { NEED_UNSET(k * 2); }
void t_continued_define(int k) { NEED_POSITIVE(k - 1); }
void t_macro_precedence(int k) { Counter bits(k); CHECK_EQ(bits, LOW_BITS); }
void t_template_like_comparison(int k) { CHECK((k < 2 && k >= 1)); }
// says: open: No such file or directory [2]
void t_errno(int k) { errno = ENOENT; PCHECK(k) << "open"; }
void t_null_strings(int k) { const char* a = k ? "x" : nullptr; const char* b = k == 1 ? "x" : nullptr; CHECK_STREQ(a, b); }
void t_unequal_strings(int k) { const char* a = k ? "x" : nullptr; const char* b = k == 1 ? "y" : nullptr; CHECK_STRNE(a, b); }
void t_ignoring_case(int k) { const char* a = k ? "X" : nullptr; CHECK_STRCASEEQ(a, "x"); }
void t_near(int k) { CHECK_NEAR(k * 0.5, 1.0, 0.5); }
void t_do_while(int k) { do CHECK(k); while (false); }

struct Token { int id; Token(int id) : id(id) {} Token(Token&&) = default; bool operator==(const Token& o) const { return id == o.id; } };
std::ostream& operator<<(std::ostream& os, const Token& token) { return os << token.id; }
#define GUARDED_BY(lock)
template <class T> using Shared = std::atomic<T>;
std::atomic<int> guarded GUARDED_BY(lock);

void t_move_only(int k) { Token a(k), b(1); CHECK_EQ(a, b) << a; }
void t_annotated(int k) { guarded = k; CHECK_EQ(guarded, 1); }
void t_alias_template(int k) { Shared<int> live(k); CHECK_EQ(live, 1); }
void t_new(int k) { auto* live = new Counter(k); CHECK_EQ(*live, 1) << *live; }
void t_mapped(int k) {
  std::map<int, std::atomic<int>> live;
  live[0] = k;
  auto found = live.find(0);
  CHECK_GT(found->second, 0);
  for (auto& entry : live) CHECK_LT(entry.second, 3);
  for (auto& [key, value] : live) CHECK_NE(value, 2);
}
void t_directly_nested(int k) { CHECK_EQ([&] { CHECK_LT(k, 3); return k; }(), 1); }
void t_statement_expression(int k) { CHECK(({ CHECK_LT(k, 3); k; })); }
// says: mask ff
void t_chosen_manipulator(int k) { CHECK(k) << "mask " << (k ? ::std::dec : ::std::hex) << 255; }
