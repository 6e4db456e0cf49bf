// glog compares inside a system header, so none of these draws a warning. Nor may its rewrite.
#include <glog/logging.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#define SAME(a, b) do { CHECK_EQ(a, b); } while (0)
template <class A, class B> void Below(A a, B b) { CHECK_LT(a, b); }
template <class A, class B> void Fields(A a, B b) { CHECK_LT(a.low, b.high); }
struct Packed { int low : 4; unsigned high : 4; };
struct Limits { static const int kMost = 2; };
enum Colour { kRed, kBlue };

// says: 3
void t_atomic_against_size(int k) { std::atomic<int> live(k ? 3 : 0); std::vector<int> v; CHECK_EQ(live, v.size()); }
void t_int_against_size(int k) { std::vector<int> v(2); CHECK_LT(k, v.size()); }
void t_int_against_wide(int k) { uint64_t most = 2; CHECK_LT(k - 1, most); }
void t_unsigned_at_least_zero(int k) { size_t n = k; CHECK_GE(n, 0); CHECK_NE(n, 1); }
void t_signed_against_unsigned_literal(int k) { CHECK_EQ(k, 2U); }
void t_parameters(int k) { std::vector<int> v(2); SAME(k, v.size()); }
void t_template(int k) { Below(k, size_t{2}); }
void t_bit_fields(int k) { Packed p{k - 1, 2}; Fields(p, p); }
void t_bit_field_against_int(int k) { Packed p{0, 2}; int low = k - 1; CHECK_GT(p.high, low); }
void t_undefined_constant(int k) { std::atomic<size_t> n(k); CHECK_LE(n, Limits::kMost); }
void t_near(int k) { size_t want = 2; CHECK_NEAR(k, want, 1); }
void t_arrays(int k) { char got[] = {char('a' + k), 0}, want[] = "b"; CHECK_STREQ(got, want); }
void t_enum(int k) { Colour colour = k ? kBlue : kRed; CHECK_EQ(colour, kBlue); }
// says: 77
void t_rank(int k) { struct { int n; int rank() const { return n; } } t{k ? 4 : 77}; CHECK_EQ(t.rank(), 4) << "not an image batch"; }
struct Extent { int v; Extent& operator=(const Extent& other) { v = other.v; return *this; } };
std::ostream& operator<<(std::ostream& os, const Extent& extent) { return os << extent.v; }
void t_own_assignment(int k) { Extent extent{1}; CHECK(k) << "bad " << extent; }
