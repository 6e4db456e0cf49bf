// An operator need not give a bool.
#include <glog/logging.h>

#include <memory>
#include <optional>

struct Key { int v; int operator<(const Key& o) const { return v < o.v ? 2 : 0; } int operator!() const { return v ? 0 : 2; } };
std::ostream& operator<<(std::ostream& out, const Key& key) { return out << key.v; }
template <class T> void Less(const T& a, const T& b) { CHECK_LT(a, b); CHECK(a < b); CHECK(!a); }
void t_comparison_that_gives_two(int k) { Less(Key{k}, Key{2}); }
void t_known(int k) { Key a{k}, b{2}; CHECK(a < b); CHECK(!a); }

struct Twice {
  int v;
  bool operator>=(const Twice& o) const { return v >= o.v; }
  bool operator>=(const Twice&) { std::printf("mutable"); return true; }
  ~Twice() {}
};
std::ostream& operator<<(std::ostream& out, const Twice& twice) { return out << twice.v; }
template <class T> void AtLeast(T& a, T& b) { CHECK_GE(a, b); }
void t_const_overload(int k) { Twice a{k}, b{2}; CHECK_GE(a, b); AtLeast(a, b); }

struct Flag { int v; explicit operator bool() const { return v > 1; } long& operator!() { static long n; return n = v ? 0 : 2; } };
void t_explained(int k) { Flag flag{k}; CHECK(flag && "it must be set"); }
void t_explained_negation(int k) { Flag flag{k}; CHECK((!flag) && "it must not be set"); }

struct Hex {};
std::ostream& operator<<(std::ostream& out, Hex) { return out << std::hex; }
std::ostream& octal(std::ostream& out) { return out << std::oct; }
#define IN_OCTAL(ok) do { CHECK(ok) << "the mode is " << octal << 8; } while (0)
// says: is ff
void t_own_manipulator(int k) { CHECK(k) << "the mask is " << Hex{} << 255; }
// says: is 10
void t_manipulator_in_a_macro(int k) { IN_OCTAL(k); }

struct Limits { static const signed char low = 2; static const int high = 3; };
template <class T> void Above(const T& t, int k) { Limits limits; CHECK_GE(t.v, limits.low) << t << t << (k ? limits.high : limits.high); }
void t_small_constant(int k) { Above(Twice{k}, k); }

struct Maybe { bool yes; explicit operator bool() const { return yes; } bool operator!() const { return !yes; } };
struct Level { int v; Maybe operator<=(const Level& o) const { return {v <= o.v}; } };
std::ostream& operator<<(std::ostream& out, const Level& level) { return out << level.v; }
void t_explicit_result(int k) { Level a{k}, b{1}; CHECK_LE(a, b); }

struct Cell { int v; };
bool operator!(const std::shared_ptr<Cell>& cell) { return cell->v == 0; }
bool operator!(const std::optional<Cell>& cell) { return cell->v == 0; }
void t_negated_pointer(int k) { std::shared_ptr<Cell> p(new Cell{k}); CHECK(p); }
void t_denied_pointer(int k) { std::shared_ptr<Cell> p(new Cell{k}); CHECK(!p); }
void t_fatal_if_no_pointer(int k) { std::shared_ptr<Cell> p(new Cell{k}); LOG_IF(FATAL, !p) << "no cell"; }
void t_negated_optional(int k) { std::optional<Cell> cell(Cell{k}); CHECK(cell); }
void t_denied_optional(int k) { std::optional<Cell> cell(Cell{k}); CHECK(!cell); }
void t_fatal_if_no_optional(int k) { std::optional<Cell> cell(Cell{k}); LOG_IF(FATAL, !cell) << "no cell"; }
