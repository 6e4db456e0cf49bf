// Abseil prints types that a std::ostream does not take, and accepts operands that nothing prints.
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

struct Point {
  int x;
  bool operator==(const Point& other) const { return x == other.x; }
  template <class Sink> friend void AbslStringify(Sink& sink, const Point& p) { absl::Format(&sink, "<%d>", p.x); }
};
enum class Mode { kRead = 41, kWrite };
enum Color { kRed };
template <class Sink> void AbslStringify(Sink& sink, Color) { sink.Append("red"); }
struct Mute { int x; bool operator==(const Mute& other) const { return x == other.x; } };
const char* Word(int k) { return k > 5 ? "word" : nullptr; }
template <class T> void Same(const T& a, const T& b) { CHECK_EQ(a, b); }
absl::Status Load(int k) { std::printf("L"); return k ? absl::OkStatus() : absl::NotFoundError("no file"); }
absl::StatusOr<Mute> Read(int k) { std::printf("R"); return k ? absl::StatusOr<Mute>(Mute{k}) : absl::NotFoundError("no row"); }

// says: at <7> in red
void t_stringify(int k) { Point point{7}; Color color = kRed; CHECK(k) << "it is at " << point << " in " << color; }
// says: is ff
void t_hex(int k) { CHECK(k) << "the mask is " << absl::Hex(255); }
// left
void t_wide(int k) { std::wstring wide = L"w"; CHECK(k) << wide; }
// says: (null) and the rest
void t_null(int k) { const char* word = Word(k); CHECK(k) << "the word " << word << " and the rest"; }
// says: and the rest
void t_null_result(int k) { CHECK(k) << "the word " << Word(k++) << " and the rest"; }
// says: <9>
void t_stringified_operand(int k) { Point a{k ? 1 : 9}, b{1}; CHECK_EQ(a, b); }
// says: 42
void t_scoped_enum(int k) { Mode mode = k ? Mode::kRead : Mode::kWrite; CHECK_EQ(mode, Mode::kRead); }
void t_optional(int k) { std::optional<int> maybe; if (k) maybe = k; CHECK_NE(maybe, std::nullopt); }
void t_pair(int k) { std::pair<int, int> a{k, 1}, b{1, 1}; CHECK_EQ(a, b); }
void t_owner(int k) { std::unique_ptr<int> owner(k ? new int : nullptr); CHECK_EQ(owner, nullptr); }
// says: 9s
void t_time(int k) { absl::Duration a = absl::Seconds(k ? 1 : 9), b = absl::Seconds(1); CHECK_EQ(a, b); }
// either
void t_duration(int k) { std::chrono::seconds a(k), b(1); CHECK_EQ(a, b); }
// either
void t_variant(int k) { std::variant<int, char> a = k, b = 1; CHECK_EQ(a, b); }
// either
void t_byte(int k) { std::byte a{static_cast<unsigned char>(k)}, b{1}; CHECK_EQ(a, b); }
// either
void t_mute(int k) { Mute a{k}, b{1}; CHECK_EQ(a, b); }
// left
void t_template(int k) { Same(Mute{k}, Mute{1}); }
// says: NOT_FOUND: no file
void t_ok(int k) { CHECK_OK(Load(k)); }
// says: NOT_FOUND: no file
// says: while loading
void t_ok_named(int k) { absl::Status status = Load(k); CHECK_OK(status) << "while loading"; }
// says: NOT_FOUND: no row
void t_ok_or(int k) { CHECK_OK(Read(k)); }
