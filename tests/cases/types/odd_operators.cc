// An operator need not give a bool.
#include <glog/logging.h>

struct Key { int v; int operator<(const Key& o) const { return v < o.v ? 2 : 0; } int operator!() const { return v ? 0 : 2; } };
std::ostream& operator<<(std::ostream& out, const Key& key) { return out << key.v; }
template <class T> void Less(const T& a, const T& b) { CHECK_LT(a, b); CHECK(a < b); CHECK(!a); }
void t_comparison_that_gives_two(int k) { Less(Key{k}, Key{2}); }
void t_known(int k) { Key a{k}, b{2}; CHECK(a < b); CHECK(!a); }
