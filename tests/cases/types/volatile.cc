// Volatile values, which the target's formatter cannot take by reference.
#include <glog/logging.h>

#include <utility>

template <class T> const T& Same(const T& value) { return value; }
template <class T> void Small(T& count) { CHECK_LT(count, Same(count) * 0 + 2) << "it has " << count; }

// says: 1011
void t_wide_character(int k) {
#if __cplusplus < 202002L
  volatile wchar_t code = 1011; CHECK(k) << "the code is " << code << " here";
#else  // C++20 cannot stream a wide character.
  volatile short number = 1011; CHECK(k) << "the code is " << number << " here";
#endif
}
// says: 77
void t_through_a_template(int k) { volatile int port = 77; CHECK(k) << Same(port) << " and " << Same(port); }
void t_template_parameter(int k) { volatile int count = k; Small(count); }
int Next(int& k) { return k++; }
void t_volatile_rvalue(int k) { volatile unsigned limit = 1; CHECK_GT(Next(k), std::move(limit) + Next(k) * 0); CHECK_GT(Next(k), std::move(limit)); }
