// KNOWN lists expressions whose type must be found. Whatever is found, there or in ANY, must be what g++ says.
#include "lib.h"

namespace lib {
struct Layer::Impl { short hidden; };
Layer::Layer() : depth_{1} { KNOWN << depth_ << flags_ << spare_ << impl_->hidden << this->Limit() << Name().size() << *this; }
}
using namespace lib;
namespace short_name = lib;
int* shadowed;

void Chains(Scene& scene, Box<Outline> box, CellPtr cell, int i) {
  KNOWN << scene.layers[i]->outline()->closed() << scene.layers.at(0)->outline()->closed(1) << scene.grid[0][1].Depth()
        << scene.layers.front()->As<Outline>()->area << scene.outlines["a"]->area << (*scene.outlines.begin()->second).closed()
        << box.get().area << box->closed() << Handle<long>::Slot().held << cell->whole << cell->part << scene.hook(1)
        << Layer::Limit() << short_name::kCols << Mode::kFast << Ratio() << Has(1) << Sized() << MAX_RANK << id_t2(1)
        << Using().valid() << Using().valid(1) << Broken().before << Broken().after << Traits<double>::ok();
  KNOWN << Generated().ready() << ShapeRef()->rank << ShapeRef()->dims.size();
  ANY << Traits<int>::ok() << Has(scene) << Has(other::Thing()) << Width(1);
}

template <class T> using List = std::vector<T>;
template <template <class> class Holder> struct Pool { int size; };
void TemplateAsArgument(Pool<List>& pool) { KNOWN << pool << pool.size; }

void Locals(const Scene& scene, unsigned n, char row[3], short small) {
  auto first = scene.layers[0], &again = first;
  const auto* outline = first->outline();
  auto size = scene.layers.size(), twice = size * 2;
  decltype(n) same = n;
  KNOWN << first << again << outline << size << twice << same << row << row[0] << -small << small + small << n - 1 << n * 1.0f
        << (n ? size : 1) << (n < 2) << !outline << &n << sizeof(n) << 0x80000000 << 3000000000 << 1UL << 'a' << 1e3f << n++;
  for (const auto& [name, handle] : scene.outlines) KNOWN << name << handle->area;
  for (auto& entry : scene.outlines) { KNOWN << entry.first.empty() << entry.second->closed(); }
  for (long i = 0, end = i; i < end; ++i) if (auto found = scene.outlines.find("a"); i) KNOWN << end << found->first;
  [count = size, &scene](int n, Layer* layer) { KNOWN << count << n << layer->Name() << scene.layers; }(1, nullptr);
  try {} catch (const std::exception& error) { KNOWN << error.what(); }
  switch (n) { case 1: long inside = 0; KNOWN << inside; }
  { DECLARE_COUNTER(shadowed); DECLARE_COUNTER(n); ANY << shadowed_count; }
  if (long shadowed = n) {} else if (n) {} else { ANY << shadowed; }
#ifdef WIDE
  long shadowed = 0;
#endif
  ANY << shadowed;
}

struct Dependent { bool shadowed; };
template <class T> struct Derived : T { void f() { ANY << shadowed << this->shadowed; } };
template struct Derived<Dependent>;
template <class T> void Generic(std::vector<T> all, T one) { KNOWN << all.size() << all.empty(); ANY << all[0] << one << Has(one); }
template void Generic(std::vector<bool>, bool);
template void Generic(std::vector<other::Thing>, other::Thing);
namespace late { void f() { ANY << shadowed; } long shadowed; }

#define HANDLES_API
namespace handles {
struct Node { static constexpr bool kMutable = false; bool ok() const; short rank; };
struct Ref { std::conditional_t<Node::kMutable, Node*, const Node*> operator->() const; };
template <class F> struct Functor {};
template <class T, class = void> struct Maybe;
template <class T> struct Maybe<T, std::enable_if_t<std::is_class_v<T>>> { T value() const; };
template <class T> struct Maybe<T, std::enable_if_t<!std::is_class_v<T>>> { const T& value() const; };
template <class T> struct Unwrap { T get() const; };
template <class T> struct Unwrap<T*> { T get() const; };
typedef struct Timer { unsigned ticks; struct Timer* next; } Timer;
typedef enum Color { RED } Color;
}
namespace passes { using namespace handles; }
namespace driver {
using namespace passes;
HANDLES_API Ref RFactor(Ref ref);
struct Walk : Functor<void(int)> {
  long depth;
  void Go(Ref ref, Maybe<Node> maybe, Unwrap<int*> unwrap, std::conditional_t<true, int, double> either, Timer* timer, Color color) {
    KNOWN << depth << ref->ok() << ref->rank << maybe.value().rank << timer->next->ticks << color;
    ANY << unwrap.get() << either;
  }
};
}

namespace ir {
struct For { long extent; };
struct Expr { template <class T> T* As(); template <class T> const T* As() const; friend short Depth(Expr) { return 0; } };
Expr operator-(Expr, Expr);
unsigned operator==(const Expr&, int);
bool IsZero(Expr);
enum class Level { kLow };
long operator!(Level);
template <class R = void, class... A> struct Visitor {};
template <class T = Expr*, class U = short> struct Mutator : Visitor<void, T> { U rank; };
template <class T, std::enable_if_t<std::is_same_v<T, For>>* = nullptr> long Pick(T&);
template <class T, typename std::enable_if<std::is_same<T, Expr>::value>::type* = nullptr> bool Pick(T&);
template <class T> auto Picked(T& t) -> decltype(Pick(t));
template <class T> T First(const std::vector<T>& all);
struct Result { char* end; int code; };
inline auto Branchy(bool b) { if (b) { auto inner = [] { return 1.0; }; return 1L; } else { return 2L; } }
}
using ir::Expr;
bool Depth(int);
struct Rewriter : ir::Mutator<> {
  void Go(Expr* expr, Expr a, Expr b, ir::For loop, std::vector<short> all, std::tuple<int, char> both) {
    auto count = [&] { return all.size(); };
    auto [end, code] = ir::Result{};
    KNOWN << expr->As<ir::For>()->extent << IsZero(a - b) << (a == 1) << !ir::Level::kLow << rank << ir::Pick(loop) << ir::Pick(a)
          << ir::First(all) << count() << end << code << ir::Branchy(true) << std::get<1>(both);
    ANY << Depth(a) << ir::Picked(loop);
  }
};

int Later(long);
int Devices(long);
#ifdef WIDE
bool Devices(int);
#endif
struct Shelf { int Get(long) const; bool Get(int); };
void Overloads(int k, const Shelf shelf) { ANY << Later(k) << Devices(k) << shelf.Get(k); }
bool Later(int);

void Heads(int k) {
  for (short shadowed = k; k;){ KNOWN << shadowed; }
  if (long shadowed = k; k){ KNOWN << shadowed; } else KNOWN << shadowed;
  { std::size_t (shadowed) = k; ANY << shadowed; }
  { ir::For (*shadowed)[2] = nullptr; ANY << shadowed; }
  { Heads(k); (void)(shadowed); KNOWN << k << shadowed; }
  { enum Local { shadowed }; ANY << shadowed; }
  { union { char shadowed; }; ANY << shadowed; }
}

namespace any_box { struct Any {}; template <class T> T& take(Any& any); }
namespace json {
struct Text {};
struct Value {};
template <class T, int N> struct Typed {};
template <class T, std::enable_if_t<std::is_same_v<T, Text>>* = nullptr> std::string& Held(T& value);
template <class T, std::enable_if_t<std::is_same_v<T, Value>>* = nullptr> short& Held(T& value);
template <class T, int N> std::vector<T>& Held(Typed<T, N>& value);
struct Heir : Typed<char, 1> {};
template <class T, class U> T* Cast(U* value);
template <class T, class U> auto take(U& value) -> decltype(Held(*Cast<T>(&value)))& { return Held(*Cast<T>(&value)); }
bool Report(const char* what, int status, int line);
#define REPORT(what, status) Report((what), (status), __LINE__)
#define IS_GOOD(status) ((status) >= 0)
#define PLUS_HALF(n) n + 0.5
void Use(Value value, Typed<float, 2> typed, Heir heir, int n) {
  KNOWN << take<Text>(value) << take<Text>(value).size() << Held(typed).size() << REPORT("a", n) << IS_GOOD(n);
  ANY << Held(heir) << Held(typed) << (PLUS_HALF(n) * 2);
}
}

#define absl_nonnull
#define absl_nullable
#define LIB_NULLABLE
#define RESTRICT __restrict
namespace annotated {
const int NULLABLE = 2;
struct Node {
  bool Link(Node* absl_nonnull next, char* LIB_NULLABLE* LIB_NULLABLE names);
  Node* absl_nullable Next();
  Node* LIB_NULLABLE UP();
  long Sum(const int* RESTRICT values, int* RESTRICT);
  absl_nonnull std::unique_ptr<Node> own;
  bool* is_nullable __attribute__((unused));
};
void f(Node* absl_nonnull node, int n, double ratio) {
  Node* absl_nullable next = node->Next();
  auto scaled = n * NULLABLE* ratio;
  KNOWN << n << node << next << node->Link(next, nullptr) << node->UP() << node->Sum(&n, &n) << node->own.get()
        << node->is_nullable << scaled;
}
}

namespace hidden_implementation {
bool limit, ready;
struct Pool { static long limit; class Impl; };
class Pool::Impl { double load; void Drain(); struct Slot; };
struct Pool::Impl::Slot { void Fill(); };
void Pool::Impl::Drain() { KNOWN << load << limit << ready; }
void Pool::Impl::Slot::Fill() { KNOWN << limit << ready; }
}
