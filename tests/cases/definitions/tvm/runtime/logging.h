// A small stand-in with TVM's behaviour: the checks take a stream, and throw when they fail.
#pragma once
#include <sstream>
#include <stdexcept>
namespace tvm {
struct Failure {
  std::ostringstream text;
  ~Failure() noexcept(false) { throw std::runtime_error(text.str()); }
};
}  // namespace tvm
#define ICHECK(x) if (x) {} else tvm::Failure().text
#define ICHECK_EQ(a, b) ICHECK((a) == (b))
#define ICHECK_LT(a, b) ICHECK((a) < (b))
#define TVM_FFI_ICHECK(x) ICHECK(x)
#define TVM_FFI_ICHECK_GE(a, b) ICHECK((a) >= (b))
