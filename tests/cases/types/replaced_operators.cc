// A project may have its own comparisons for a library's classes.
#include <glog/logging.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

struct Cell { int v; };
using Handle = std::shared_ptr<Cell>;
bool operator==(const Handle& cell, std::nullptr_t) { return cell->v == 0; }
bool operator!=(const Handle& cell, std::nullptr_t) { return cell->v != 1; }
bool operator==(std::nullptr_t, const Handle& cell) { return cell->v == 2; }
void t_pointer(int k) { Handle p(new Cell{k}); CHECK(p); }
void t_no_pointer(int k) { Handle p(k ? new Cell{0} : nullptr); CHECK(!p); }
void t_not_null(int k) { Handle p(new Cell{k}); CHECK(p != nullptr); }
void t_denied_null(int k) { Handle p(new Cell{k}); CHECK(!(p == nullptr)); }
void t_fatal_if_null(int k) { Handle p(new Cell{k}); LOG_IF(FATAL, p == nullptr) << "no cell"; }
// left
void t_null_macro(int k) { Handle p(new Cell{k}); CHECK_NOTNULL(p); }
// left
void t_comparison_macro(int k) { Handle p(new Cell{k}); CHECK_NE(p, nullptr); }
void t_another_pointer(int k) { std::shared_ptr<int> p(k ? new int : nullptr); CHECK_NE(p, nullptr); }

using Owner = std::unique_ptr<Cell>;
bool operator==(const Owner& a, const Owner& b) { return a->v == b->v; }
void t_denied_equal(int k) { Owner a(new Cell{k}), b(new Cell{1}); CHECK(!(a == b)); }

using Action = std::function<Cell()>;
bool operator==(std::nullptr_t, const Action& action) { return action().v == 0; }
void t_function(int k) { Action action = [k] { return Cell{k}; }; CHECK(action); }

int operator<(const std::vector<Cell>& a, const std::vector<Cell>& b) { return a[0].v < b[0].v ? 2 : 0; }
void t_comparison_that_gives_two(int k) { std::vector<Cell> a{{k}}, b{{2}}; CHECK(a < b); }

namespace by_length {
bool operator>(const std::string& a, const std::string& b) { return a.size() > b.size(); }
void Macro(const std::string& a, const std::string& b) { CHECK_GT(a, b); }
void Bare(const std::string& a, const std::string& b) { CHECK(a > b); }
}
// left
void t_out_of_the_macros_sight(int k) { by_length::Macro(k ? "b" : "aa", "ab"); }
void t_in_sight(int k) { by_length::Bare(k ? "b" : "aaa", "ab"); }

struct Path { std::string text; };
bool operator==(const Path& a, const std::string& b) { return a.text == b; }
void t_strings_beside_a_class(int k) { std::string a(k ? "a" : "b"), b("a"); CHECK_EQ(a, b); }
