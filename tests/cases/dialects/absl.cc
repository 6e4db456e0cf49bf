#include "absl/log/absl_check.h"
#include "absl/log/check.h"
#include "absl/log/die_if_null.h"
#include "absl/log/log.h"

const char* Word(int k) { return k ? "relu" : nullptr; }

void t_check(int k) { CHECK(k); }
// says: 50% of 
void t_prefixed(int k) { ABSL_CHECK_LT(k, 2) << "50% of " << k; }
void t_quiet(int k) { QCHECK_EQ(k, 1); }
void t_strings(int k) { const char* word = Word(k); ABSL_CHECK_STREQ(word, "relu"); }
// says: no kind
void t_fatal(int k) { if (k == 3) LOG(FATAL) << "no kind " << k; }
void t_debug(int k) { ABSL_DCHECK_GT(k, 0); }
void t_die_if_null(int k) { int* p = k ? &k : nullptr; ABSL_DIE_IF_NULL(p); }
// says: No such file or directory [2]
void t_plog_quietly(int k) { errno = ENOENT; PLOG_IF(QFATAL, k == 1) << "cannot open it"; }
