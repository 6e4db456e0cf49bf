// A plain body says nothing of what an override does.
#include <glog/logging.h>

#include <cstdio>

struct Source { virtual ~Source() = default; virtual int Next() { return 0; } };
struct Quiet : Source { int Next() { return 1; } };
struct Counter : Quiet {
  int at, step;
  explicit Counter(int k) : at(k), step(k - 2) {}
  int Next() override { std::puts("read"); return at += step; }
};

// either
void t_virtual(int k) { Counter counter(k); Source& source = counter; CHECK_LT(source.Next(), source.Next()); }
// either
void t_virtual_by_its_base(int k) { Counter counter(k); Quiet& quiet = counter; CHECK_LT(quiet.Next(), quiet.Next()); }
void t_not_read_again(int k) { Counter counter(k); Source& source = counter; CHECK(source.Next() > 0 && k); }

#define OVERRIDABLE virtual
struct ByMacro { virtual ~ByMacro() = default; OVERRIDABLE int Next() { return 0; } };
struct Loud : ByMacro { int Next() override { return std::puts("read"); } };
void t_virtual_by_macro(int k) { Loud loud; ByMacro& source = loud; CHECK(source.Next() > 0 && k); }

// Whichever of two methods that call each other is judged first, both are seen to count.
struct Walk {
  int Count() const { std::puts("counted"); return 1; }
  int Left(int n) const { return n ? Right(n - 1) : 0; }
  int Right(int n) const { return Count() + Left(n); }
};
void t_circle(int k) { Walk walk; CHECK(walk.Right(1) > k); }
void t_circle_from_its_other_end(int k) { Walk walk; CHECK(walk.Left(1) > k); }
