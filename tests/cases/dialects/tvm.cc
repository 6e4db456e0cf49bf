#include <tvm/runtime/logging.h>

void t_truth(int k) { ICHECK(k); }
// says: 50% of 
void t_equal(int k) { ICHECK_EQ(k, 1) << "50% of " << k; }
void t_less(int k) { ICHECK_LT(k, 2); }
void t_ffi(int k) { TVM_FFI_ICHECK(k & 2); }
void t_ffi_at_least(int k) { TVM_FFI_ICHECK_GE(k, 2) << "low"; }
