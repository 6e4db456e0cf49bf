// A generated message shows no value that cannot be printed, or read again.
#include <glog/logging.h>

#include <cstdio>
#include <memory>

struct Item { int size; };
bool Consume(std::unique_ptr<Item> item) { return item->size > 1; }
void t_moved(int k) { auto item = std::make_unique<Item>(Item{k}); CHECK(item->size >= 0 && Consume(std::move(item))); }

class raw_ostream;
enum class Op { kAdd, kMul };
raw_ostream& operator<<(raw_ostream& os, Op op);
void t_other_stream(int k) { Op op = k ? Op::kAdd : Op::kMul; CHECK(op == Op::kAdd); }

struct Log { enum class Level { kLow, kHigh }; std::ostream& operator<<(Level); };
void t_member_operator(int k) { Log::Level level = k ? Log::Level::kLow : Log::Level::kHigh; CHECK(level == Log::Level::kLow); }

enum class Kind { kOne, kTwo };
#ifdef DEBUGGING
std::ostream& operator<<(std::ostream& os, Kind) { return os; }
#endif
void t_compiled_out(int k) { Kind kind = k ? Kind::kOne : Kind::kTwo; CHECK(kind == Kind::kOne); }

int Pop() { return std::puts("pop") > 0; }
#define NOISY(name) int name() const { std::puts(#name); return 1; }
struct Queue { NOISY(size) int depth(int n = Pop()) const { return n; } };
void t_getter_by_macro(int k) { Queue queue; CHECK(queue.size() >= k); }
void t_default_argument(int k) { Queue queue; CHECK(queue.depth() >= k); }
