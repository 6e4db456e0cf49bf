#include <tvm/runtime/logging.h>

void t_truth(int k) { ICHECK(k); }
// says: 50% of 
void t_equal(int k) { ICHECK_EQ(k, 1) << "50% of " << k; }
void t_less(int k) { ICHECK_LT(k, 2); }
void t_ffi(int k) { TVM_FFI_ICHECK(k & 2); }
void t_ffi_at_least(int k) { TVM_FFI_ICHECK_GE(k, 2) << "low"; }
void t_log_if(int k) { LOG_IF(FATAL, k == 2) << "two"; }
// says: (InvalidArgument)
void t_ffi_check(int k) { TVM_FFI_CHECK(k, ValueError) << "zero"; }
// says: (OutOfRange)
void t_ffi_less(int k) { TVM_FFI_CHECK_LT(k, 2, IndexError); }
// says: (Unimplemented)
void t_ffi_throw(int k) { if (k == 3) TVM_FFI_THROW(NotImplementedError) << "no kernel for " << k; }
