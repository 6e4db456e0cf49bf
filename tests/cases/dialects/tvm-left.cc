#include <tvm/runtime/logging.h>

#include <cstdio>

void t_debug(int k) { TVM_FFI_DCHECK_NE(k, 1); }
void t_caught_by_a_base(int k) { try { ICHECK(k); } catch (const std::runtime_error&) { std::puts("caught"); } }
void t_caught_by_dmlc(int k) { try { ICHECK(k); } catch (const dmlc::Error&) { std::puts("caught"); } }
