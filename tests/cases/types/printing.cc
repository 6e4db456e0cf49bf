// Values of a type that cannot be known, or that a formatter would print in another way.
#include <glog/logging.h>

#include <memory>

#include "other.h"

struct Shape {
  virtual int sides() const = 0;
  bool operator==(const Shape& o) const { return sides() == o.sides(); }
};
std::ostream& operator<<(std::ostream& os, const Shape& s) { return os << s.sides() << " sides"; }
struct Polygon : Shape { int n; explicit Polygon(int n) : n(n) {} int sides() const override { return n; } };
template <class T> void Same(const T& a, const T& b) { CHECK_EQ(a, b); }
template <class T> void Show(bool ok, const T& value) { CHECK(ok) << "this is not wanted here: " << value; }
std::ostream& Shout(std::ostream& os) { return os << std::uppercase << std::hex; }
const char* Word(int k) { return k ? "relu" : nullptr; }
struct Counted { int v; int operator==(const Counted& o) const { return v == o.v ? 2 : 0; } };

// says: 5 sides
void t_abstract_operand(int k) { Polygon a(k ? 5 : 7), b(k == 1 ? 5 : k ? 7 : 5); Same<Shape>(a, b); }
// says: here: 5 sides
void t_abstract_value(int k) { Show<Shape>(k, Polygon(5)); }
// says: is FF
void t_own_manipulator(int k) { CHECK(k) << "the mask that was set is " << Shout << 255; }
// says: flag 1 and byte 200
void t_bool_and_byte(int k) { bool flag = true; uint8_t byte = 200; CHECK(k) << "flag " << flag << " and byte " << byte; }
// says: after it
void t_zero_char(int k) { char c = 0; CHECK(k) << "a character " << c << " and text after it"; }
// says: relu
void t_streq_of_calls(int k) { CHECK_STREQ(Word(k), Word(1)); }
void t_comparison_that_counts(int k) { CHECK(Counted{k} == Counted{1}); Counted a{k}, b{1}; CHECK(a == b); }
// says: key 7
void t_binding_in_bound_message(int k) { auto [key, want] = std::pair(7, 1); lib::Reader r{k}; CHECK_EQ(r.Next(), r.Next() + want * (k ? 1 : 5)) << "key " << key; }
enum Mode : uint8_t { kRead, kWrite };
// says: in a.bin
void t_byte_enum(int k) { Mode mode = kRead; CHECK(k) << "bad mode " << mode << " in a.bin"; }
