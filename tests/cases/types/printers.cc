// Operators that are hard to see or to call, and values that a copy or a reference would spoil.
#include <glog/logging.h>

#include <cstdint>
#include <type_traits>

#define TAG(name) struct name {};
namespace data {
enum class Kind { kSingle = 10, kDouble };
TAG(First)
#undef TAG
inline std::ostream& operator<<(std::ostream& os, Kind kind) { return os << (kind == Kind::kSingle ? "float32" : "float64"); }
}
// says: float64
void t_after_undef(int k) { data::Kind kind = k ? data::Kind::kSingle : data::Kind::kDouble; CHECK_EQ(kind, data::Kind::kSingle); }

#define DEFINE_PRINTER(E) inline std::ostream& operator<<(std::ostream& os, E e) { return os << Name(e); }
enum class Device { kCpu, kGpu };
inline const char* Name(Device device) { return device == Device::kCpu ? "cpu0" : "gpu0"; }
DEFINE_PRINTER(Device)
// says: gpu0
void t_by_macro(int k) { Device a = k ? Device::kCpu : Device::kGpu, b = Device::kCpu; CHECK_EQ(a, b); }

struct Node { int id; };
std::ostream& operator<<(std::ostream& os, Node& node) { return os << node.id; }
// says: node 41
void t_not_const(int k) { Node node{41}; CHECK(k) << "bad node " << node; }
struct Edge { int id; friend std::ostream& operator<<(std::ostream& os, Edge& edge) { return os << edge.id; } };
// says: edge 41
void t_not_const_friend(int k) { Edge edge{41}; CHECK(k) << "bad edge " << edge; }

class Guarded { protected: Guarded(const Guarded&) = default; public: Guarded() = default; int id = 41; };
std::ostream& operator<<(std::ostream& os, const Guarded& guarded) { return os << guarded.id; }
// says: bad 41
void t_protected_copy(int k) { Guarded guarded; CHECK(k) << "bad " << guarded; }

struct Tagged { int tag; void Print(std::ostream& os) const; };
struct Wide : Tagged { long bits; };
void Tagged::Print(std::ostream& os) const { os << "i" << static_cast<const Wide*>(this)->bits; }
std::ostream& operator<<(std::ostream& os, const Tagged& tagged) { tagged.Print(os); return os; }
// says: i4242
void t_tag_and_cast(int k) { Wide wide{{1}, 4242}; const Tagged& tagged = wide; CHECK(k) << "bad type " << tagged; }

struct Tile { static const int kRank = 2; int rank; };
template <class T> void Compare(const T& tile) { CHECK_EQ(tile.rank, T::kRank); }
template <class T> void Show(int k) { CHECK(k) << "the rank is " << T::kRank; }
void t_undefined_constant(int k) { Compare(Tile{k}); }
// says: rank is 2
void t_undefined_constant_shown(int k) { Show<Tile>(k); }

struct __attribute__((packed)) Header { char kind; uint32_t length; };
void t_packed(int k) { Header header{1, 2}; CHECK_EQ(header.length, k); }
