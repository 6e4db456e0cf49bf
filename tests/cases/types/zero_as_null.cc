// A literal 0 is also a null pointer, but the old macro passed it on as an int.
#include <glog/logging.h>

struct Id {
  Id(int number) : number(number) {}
  ~Id() {}
  bool operator==(const Id& other) const { return number == other.number; }
  bool operator==(const char*) const { return false; }
  int number;
};
std::ostream& operator<<(std::ostream& out, const Id& id) { return out << id.number; }
template <class T> void IsZero(const T& id) { CHECK_EQ(id, 0); }
void t_known_class(int k) { Id id(k); CHECK_EQ(id, 0); }
void t_unknown_class(int k) { IsZero(Id(k)); }
