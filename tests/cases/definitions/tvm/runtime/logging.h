// A small stand-in with TVM's behaviour: the checks take a stream, and throw a tvm::Error when they fail.
#pragma once
#include <sstream>
#include <stdexcept>
namespace dmlc {
struct Error : std::runtime_error { using std::runtime_error::runtime_error; };
}  // namespace dmlc
namespace tvm {
struct Error : dmlc::Error { using dmlc::Error::Error; };
struct Failure {
  std::ostringstream text;
  ~Failure() noexcept(false) { throw Error(text.str()); }
};
}  // namespace tvm
#define LOG(severity) tvm::Failure().text
#define LOG_IF(severity, x) if (!(x)) {} else LOG(severity)
#define ICHECK(x) LOG_IF(FATAL, !(x))
#define ICHECK_EQ(a, b) ICHECK((a) == (b))
#define ICHECK_LT(a, b) ICHECK((a) < (b))
#define TVM_FFI_ICHECK(x) ICHECK(x)
#define TVM_FFI_ICHECK_GE(a, b) ICHECK((a) >= (b))
#define TVM_FFI_THROW(kind) LOG(FATAL) << #kind ": "
#define TVM_FFI_CHECK(x, kind) ICHECK(x) << #kind ": "
#define TVM_FFI_CHECK_LT(a, b, kind) TVM_FFI_CHECK((a) < (b), kind)
#ifdef NDEBUG
#define TVM_FFI_DCHECK_NE(a, b) while (false) ICHECK((a) != (b))
#else
#define TVM_FFI_DCHECK_NE(a, b) ICHECK((a) != (b))
#endif
