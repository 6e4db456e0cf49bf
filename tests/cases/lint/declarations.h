// What the examples in macromigrate/cpp/lints/ refer to.
#include <cinttypes>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/common/enforce.h"

namespace errors = ::common::errors;

#define REQUIRE_ABOVE(n, least) PADDLE_ENFORCE_GT(n, least, errors::Fatal("The number is too small."))
#define REQUIRE_POSITIVE(n) REQUIRE_ABOVE(n, 0)
#define LOG_IF_NEGATIVE(n) try { REQUIRE_ABOVE(n, -1); } catch (...) {}

struct Shape {
  virtual int Corners() const { return 0; }
  bool operator==(const Shape& other) const { return Corners() == other.Corners(); }
};
struct Square : Shape {
  int Corners() const override { return 4; }
};

std::string Line() { return std::string(40, 'x'); }
std::vector<int> Sizes() { return {1, 2}; }
std::string_view Strip(std::string_view line) { return line.substr(1); }
std::string_view Intern(const std::string& line) { return "interned"; }

constexpr int kMost = 4;
int count = 2;
int Next() { return ++count; }
double ratio = 0.5;
unsigned narrow = 1;
int64_t wide = 1;
std::string name = "x";
const char* text = "no format";
std::vector<int> sizes;
std::set<int> seen;
std::multiset<int> bag;
std::vector<Shape> shapes(2);
Square square;
const Shape& shape = square;
const Shape* pointer = &square;
auto error = errors::Fatal("Something has gone wrong.");
