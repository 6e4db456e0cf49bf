// Declarations in C's style, and a zero byte before more of the author's words.
#include <glog/logging.h>

#include <iomanip>

#define LIB_UNUSED __attribute__((unused))
typedef struct Timer { unsigned char kind; struct Timer* next; } Timer;
typedef struct Stream Stream;
struct Stream { unsigned char kind; };
template <class T> void Need(T kind, int k) { CHECK_LT(k, 2) << "bad kind " << kind << " of the stream"; }
void Ping(unsigned char kind, LIB_UNUSED int error, int k) { CHECK_LT(k, 2) << "bad kind " << kind << " of the ping"; }

// says: bad kind 0 of the timer
void t_same_name(int k) { Timer timer{}; CHECK_LT(k, 2) << "bad kind " << timer.kind << " of the timer"; }
// says: bad kind 0 of the stream
void t_declared_first(int k) { Stream stream{}; CHECK_LT(k, 2) << "bad kind " << stream.kind << " of the stream"; }
// says: of the stream
void t_unknown_byte(int k) { Need<unsigned char>(0, k); }
// says: bad kind 0 of the ping
void t_unused_parameter(int k) { Ping(0, 0, k); }
// says: ****name
void t_width_before_another_manipulator(int k) { CHECK(k) << std::setw(8) << std::setfill('*') << "name"; }
