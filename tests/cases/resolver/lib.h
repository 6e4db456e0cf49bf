#pragma once
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cycle.h"

#define LIB_EXPORT __attribute__((visibility("default")))
#define HOST_DEVICE inline
#define GUARDED_BY(lock)
#define GETTER(type, name) type name() const { return {}; }
#define MAX_RANK 8
#define DECLARE_COUNTER(name) long name##_count = 0

namespace lib {
inline namespace v1 { typedef unsigned short id_t2; }
using Index = std::int64_t;
enum Layout { kRows, kCols };
enum class Mode : char { kFast, kSlow };
struct Outline { bool closed() const; int closed(int) const; double area; };
class LIB_EXPORT Layer {
 public:
  Layer();
  virtual ~Layer();
  const Outline* outline() const;
  Outline* outline();
  template <class T> T* As();
  HOST_DEVICE static Index Limit() { return 3; }
  auto Depth() const { return depth_; }
  auto Name() const -> std::string;
  explicit operator bool() const;
  struct Impl;
  using Ptr = std::shared_ptr<Layer>;
 protected:
  int depth_ GUARDED_BY(lock_) = 0;
  unsigned flags_ : 3, *spare_;
  std::unique_ptr<Impl> impl_;
};
struct Base { bool ready() const; bool valid() const; typedef bool Flag; };
struct Generated : Base { GETTER(int, ready) };
#define REF_METHODS(Name, Node) \
  Name() = default;               \
  const Node* operator->() const { return static_cast<const Node*>(node); }
struct Object { int rank; };
struct ObjectRef { const Object* node; const Object* operator->() const; };
struct ShapeNode : Object { bool rank; std::vector<int> dims; };
struct ShapeRef : ObjectRef { REF_METHODS(ShapeRef, ShapeNode); };
struct Using : Base { using Base::valid; int valid(int) const; };
template <class T> struct Handle { T* operator->() const; T& operator*() const; using Value = T; struct Slot { T held; }; };
template <class T> struct Traits { static bool ok(); };
template <> struct Traits<int> { static int ok(); };
template <class T> struct Box : Handle<T> { typename Handle<T>::Value get() const; };
template <class T> using Table = std::map<std::string, T>;
struct Scene { std::vector<Layer::Ptr> layers; Table<Handle<Outline>> outlines; Layer grid[2][3]; bool (*hook)(int); };
typedef struct { union { int whole; float part; }; } Cell, *CellPtr;
bool Has(int);
int Has(const Scene&);
#ifdef WIDE
typedef long Width;
bool Sized();
#else
typedef int Width;
bool Sized();
#endif
struct Broken { int before; template <class T, class = typename T::template X<(1 > 2)>> void f() noexcept(noexcept(T())); long after; };
}  // namespace lib
namespace other { struct Thing {}; int Has(Thing); }
