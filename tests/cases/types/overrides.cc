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
