#include <dmlc/logging.h>

void t_check(int k) { CHECK(k); }
// says: too many
void t_compare(int k) { CHECK_LT(k, 2) << "too many"; }
void t_not_null(int k) { int* cell = k ? &k : nullptr; CHECK_NOTNULL(cell); }
void t_fatal(int k) { if (k == 3) LOG(FATAL) << "no kind " << k; }
void t_debug(int k) { DCHECK_EQ(k, 1); }
