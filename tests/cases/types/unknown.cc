// Operands and values whose types no declaration in view gives, so each form must suit every type.
#include <glog/logging.h>

#include <atomic>
#include <bitset>
#include <iomanip>
#include <string>
#include <tuple>
#include <vector>

template <class T> void Positive(const T& count) { CHECK_GT(count, 1U); }
template <class T> void Field(T& stats) { CHECK_GT(stats.pending, 1); }
template <class T> void Getter(T& stats) { CHECK_GT(stats.count(), 1); }
template <class T> void Element(T& all) { CHECK_GT(all[0], 1); }
struct Stats { std::atomic<int> pending; std::atomic<int>& count() { return pending; } };
void t_atomic_parameter(int k) { Positive(std::atomic<unsigned>(k)); }
void t_atomic_field(int k) { Stats stats{{k}}; Field(stats); }
void t_atomic_getter(int k) { Stats stats{{k}}; Getter(stats); }
void t_atomic_element(int k) { std::atomic<int> all[1] = {{k}}; Element(all); }
void t_atomic_alias(int k) { std::atomic_ullong count(k); CHECK_GT(count, 1U); }
void t_atomic_in_tuple(int k) { std::tuple<std::atomic<int>, int> both(k, 0); CHECK_GT(std::get<0>(both), 1); }

struct Rgb { static const int kChannels = 3; static const int depth = 2; int planes = 0; unsigned bits : 4; };
template <class Format> struct Image : Format {
  void Load() { CHECK_EQ(this->planes, this->kChannels); }
  void Deep() { CHECK_EQ(this->bits, this->depth) << "of " << this->depth; }
};
void t_constant_of_a_base(int k) { Image<Rgb> image; image.planes = k; image.Load(); }
void t_constant_and_bit_field(int k) { Image<Rgb> image; image.bits = k; image.Deep(); }

template <class T> void Missing(bool ok, const T& key) { CHECK(ok) << "key " << key << " was not found in shard " << 42; }
template <class T> void MissingName(bool ok, const T& t) { CHECK(ok) << "key " << t.name() << " was not found"; }
struct Named { std::string name() const { return {"a\0b", 3}; } };
// says: was not found in shard 42
void t_zero_in_string(int k) { std::string key("a\0b", 3); CHECK(k) << "key " << key << " was not found in shard " << 42; }
// says: was not found
void t_zero_in_view(int k) { std::string_view key("a\0b", 3); CHECK(k) << "key " << key << " was not found"; }
// says: was not found in shard 42
void t_zero_in_parameter(int k) { Missing(k, std::string("a\0b", 3)); }
void t_zero_in_result(int k) { MissingName(k, Named()); }

template <class T> void Ordered(const T& high, const T& low) { CHECK_GT(high, low) << "high(" << high << ") must exceed low(" << low << ")"; }
template <class T> void Same(const T& a, const T& b) { CHECK_EQ(a, b); }
// says: ) must exceed low(1)
void t_sentence(int k) { Ordered(k, 1); }
// says: 77
void t_one_formatter(int k) { Same(k ? 1 : 77, 1); }
void t_bits(int k) { std::vector<bool> flags{k > 1}; std::bitset<2> set(k); CHECK(!flags[0]); CHECK(set[0]); }
// says: ff, 17 and ffffffff, then 255
void t_bases(int k) { int mask = 255, none = -1; CHECK(k) << std::hex << mask << ", " << std::oct << 15 << " and " << std::hex << none << ", then " << std::dec << mask; }
// says: 77
void t_zero_before_the_operands(int k) { std::string key("a\0b", 3); int n = k ? 1 : 77; CHECK_EQ(n, 1) << "it is wrong for " << key; }
int Next(int& k) { return k++; }
// says: is 5
void t_unnamed_union(int k) { union { int x; char pad; }; x = 5; CHECK_EQ(Next(k), Next(k) * 2) << "the member is " << x; }
void t_unnamed_union_outside_a_doubtful_block(int k) {
  union { int x; char pad; };
  x = 5;
#ifdef NEVER
  if (k > 99) {
#else
  if (k < 99) {
#endif
    CHECK_EQ(Next(k), Next(k) * 2) << "the member is " << x;
  }
}
// says: is [  ab]
void t_padded_literal(int k) { CHECK(k) << "the padded text is [" << std::setw(3) << 'a' << "b" << "]"; }
#define ITSELF(value) value
#define LARGER(a, b) ((a) < (b) ? (b) : (a))
void t_constant_through_a_macro(int k) { Rgb color; CHECK_GE(ITSELF(color.depth), k * 1.0F); }
void t_constant_chosen_by_a_macro(int k) { CHECK_GE(LARGER(Rgb::depth, Rgb::depth), k * 1.0F) << LARGER(Rgb::depth, Rgb::kChannels); }
std::string shade;
// says: the shade is 2 here
void t_local_enum_beside_an_unreadable_statement(int k) {
  Rgb color;
  enum { shade = 2 };
  int planes = color.*(&Rgb::planes);
  CHECK(k + planes) << "the shade is " << shade << " here";
}
