#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <climits>
#include <cstring>

short Ready();
extern long limit;
struct PoolTest : testing::Test {
  void SetUp() override { KNOWN << Ready() << limit << HasFailure() << IsSkipped() << strerror(errno) << size_; }
  unsigned size_;
};
struct WideTest : ::testing::TestWithParam<float> {
  void Use(int status) { KNOWN << GetParam() << Ready() << limit << WIFEXITED(status) << WEXITSTATUS(status) << WIFSIGNALED(status); }
};

// No base can hide a macro, though it can hide a function.
template <class Base> struct Mixed : Base {
  void Use() { KNOWN << errno << MAP_FAILED << INT_MAX; }
};
struct Unseen : testing::Environment {
  void Use() { KNOWN << errno << MAP_FAILED << INT_MAX; }
};
